-- The rows of each class at each open node.
select node, label, :amount as n
from :level_rows
group by node, label
