-- The nodes, as the arrays of the tree in model/tree.py.
select
    coalesce(parent, -1)::bigint as parent,
    depth::bigint as depth,
    coalesce(split, -1) as split,
    labels.code::bigint - 1 as prediction,
    split is not null and status = 'leaf' as cut
from stored_nodes
join stored_labels as labels on labels.label = prediction
order by node
