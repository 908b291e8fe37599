-- TRANSLATE for SQLite: the cell is written again, a character at a time.
with recursive letters(place, done) as (
    select 1, ''
    union all
    select place + 1, done || :letter from letters where place <= length(:cell)
)
select done from letters where place > length(:cell)
