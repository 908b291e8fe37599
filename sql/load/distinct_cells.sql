-- The size of a column that has too many distinct cells to fetch.
select count(*) as n, count(cell) as known, count(distinct cell) as distinct_cells
from (select :cell as cell from :rows) as cells
