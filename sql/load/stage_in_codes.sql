-- A large text file's rows, with small codes in place of the cells of columns that have few values.
-- The rare row with a cell that has no code keeps those columns' text.
with coded as (
    select *, :coding
    from :rows
)

select :kept, case when :has_miss then :texts end as leftovers
from coded
