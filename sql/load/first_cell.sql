-- The first row that meets a condition, with one of its cells, for a message.
select row_number, cell
from (select row_number() over () as row_number, :cell as cell, :condition as is_met from :rows) as numbered
where is_met
order by row_number
limit 1
