-- How often a number is less than the one in the row before.
select count(case when number < before then 1 end) as steps_down
from (select :number as number, lag(:number) over () as before from :rows) as pairs
