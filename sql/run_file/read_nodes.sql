-- The nodes, as the arrays of the tree in tree.py.
with features as (
    select position, row_number() over (order by position) - 1 as feature
    from attributes
    where role = 'feature'
),

labels as (
    select value as label, code
    from stored_values
    join attributes using (position)
    where role = 'target'
),

splits_as_grown as (
    select node, feature, threshold
    from stored_gains
    join features using (position)
    where chosen
)

select
    coalesce(nodes.parent, -1)::bigint as parent,
    nodes.depth::bigint as depth,
    coalesce(nodes.branch_code, 0)::bigint as code,
    coalesce(splits_as_grown.feature, -1) as attribute,
    coalesce(splits_as_grown.threshold, 'nan') as threshold,
    labels.code::bigint - 1 as prediction,
    splits_as_grown.node is not null and nodes.status = 'leaf' as cut
from nodes
join labels on labels.label = nodes.prediction
left join splits_as_grown using (node)
order by nodes.node
