-- The rows of each side that hold each distinct cell of one column.
select cell, count(*) - sum(is_b) as n_a, sum(is_b) as n_b
from (select :cell as cell, case when :is_b then 1 else 0 end as is_b from :rows) as cells
group by cell
