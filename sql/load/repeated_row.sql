-- One row if two rows agree in all of these cells, and otherwise none.
select count(*) as n
from :rows
group by :cells
having count(*) > 1
limit 1
