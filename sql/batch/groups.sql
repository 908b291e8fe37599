-- The different cells of the column that divides the rows into groups, with the rows of each.
select cell, count(*) as n
from (select :cell as cell from :rows) as cells
where cell is not null
group by cell
limit :most
