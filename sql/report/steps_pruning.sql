-- The pruning decisions at the nodes listed in $1, in the order they were made.
with listed as (
    select
        node,
        coalesce(list(number order by position) filter (right_as_leaf), []) as right_as_leaf,
        coalesce(list(number order by position) filter (right_as_split), []) as right_as_split
    from pruning_rows
    group by node
)

select node, rule, as_leaf, as_split, cut, judged_rows, step, alpha, leaves, right_as_leaf, right_as_split
from pruning
left join (select node as judged, * exclude (node) from listed) on judged = node and rule in ('pre', 'post')
where node between $2 and $3 and node in (select unnest($1::integer[]))
order by node, rule <> 'collapse', rule = 'max-leaves'
