-- The nodes listed in $1. The range in $2 and $3 lets a scan of a large run skip most of the table.
select node, status, n, entropy, variance, reason, growth_reason, class_tie, tied_classes, query
from stored_nodes
where node between $2 and $3 and node in (select unnest($1::integer[]))
