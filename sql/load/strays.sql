-- The cells that keep a column from being all numbers or all dates, with one of them as an example.
select
    count(stray) as n,
    min(stray) as example,
    count(distinct stray) as distinct_strays,
    count(distinct cell) as distinct_cells
from (select :cell as cell, case when :is_stray then :cell end as stray from :rows) as cells
