-- The size of a column that has too many distinct cells to fetch.
select :n as n, :known as known, count(distinct cell) as distinct_cells
from (select :cell as cell, :cases from :rows) as cells
