-- The sums of each open node, such as the rows of each class.
select node, label, :sums
from :level_rows
group by node, label
