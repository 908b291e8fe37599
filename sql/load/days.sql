-- The days that occur in a column of dates or timestamps, as text such as 2024-07-15.
with days as (
    select distinct cast(:moment as date) as one_day
    from :rows
)

select cast(one_day as text) as day_text
from days
where one_day is not null
