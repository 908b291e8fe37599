-- For each of several columns, its distinct and its known cells among the first rows.
select part, count(distinct value) as distinct_cells, count(value) as known_cells
from (
    select :parts_and_values
    from (select * from :rows limit :first_rows) as first_rows
) as cells
group by part
