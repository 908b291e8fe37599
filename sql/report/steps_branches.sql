-- The branches of every candidate at the nodes listed in $1, with their label counts. Missing comes last.
with labels as (
    select node, position, code, list((label_code, n::double)) as counts
    from stored_label_counts
    where node between $2 and $3 and node in (select unnest($1::integer[]))
    group by node, position, code
)

select node, position, code, n, counts, entropy, weight, gini, split_info, "rows", mean, variance
from stored_branches
left join labels using (node, position, code)
where node between $2 and $3 and node in (select unnest($1::integer[]))
order by node, position, code = 0, code
