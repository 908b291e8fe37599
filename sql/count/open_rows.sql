-- The rows of a level, for an engine that can't store the level above. A CASE has taken each of the
-- source's rows down the tree so far, and has left those that are finished without a node.
select node, label, :attributes, :amounts
from :all_rows
where node is not null
