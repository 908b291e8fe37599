-- Under `spread` a row is at several nodes, so a node's weight doesn't tell how many rows it has.
select node, count(*) as n
from :level_rows
group by node
