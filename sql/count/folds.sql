-- Deals the rows into folds like cards, class by class, after a shuffle that depends on nothing but
-- their content. So the folds are the same in any row order and on any engine.
with placed as (
    select *, cast(row_number() over (order by label, :attributes) as bigint) as place
    from :encoded_rows
),

mixed as (
    select *, (place * 1103515245 + 12345) % 2147483647 as mix
    from placed
),

shuffled as (
    select *, (mix * mix % 2147483647 * mix + place) % 2147483647 as shuffle
    from mixed
)

select *, (row_number() over (order by label, shuffle, place) - 1) % :folds as fold
from shuffled
