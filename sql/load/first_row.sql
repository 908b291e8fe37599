-- The number of the first row that meets a condition, for a message.
select min(row_number)
from (select row_number() over () as row_number, :condition as is_met from :rows) as numbered
where is_met
