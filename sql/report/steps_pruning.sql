-- The pruning decisions at the nodes listed in $1, in the order they were made.
select node, rule, as_leaf, as_split, cut, judged_rows
from pruning
where node between $2 and $3 and node in (select unnest($1::integer[]))
order by node, rule <> 'collapse'
