-- The sums of the rows of each class that stop at each node. Under `spread`, also by their blended answers.
select node, label, :blend, :sums
from :scored as scored
group by node, label, :blend
