-- The nodes, as the arrays of the tree in model/tree.py.
select
    coalesce(parent, -1)::bigint as parent,
    depth::bigint as depth,
    coalesce(split, -1) as split,
    coalesce(labels.code, 0)::bigint - 1 as label,
    coalesce(try_cast(prediction as double), 0) as mean,
    split is not null and status = 'leaf' as cut
from stored_nodes
left join stored_labels as labels on labels.label = prediction::varchar
order by node
