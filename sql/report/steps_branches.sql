-- The branches of every candidate at the nodes listed in $1, with their label counts. Missing comes last.
-- At the nodes listed in $4, a candidate that lost keeps only the branch of its spread rows, which has no weight.
with losers as (
    select node, position
    from stored_gains
    where node between $2 and $3 and node in (select unnest($4::integer[]))
    qualify not chosen and bool_or(chosen) over (partition by node)
),

labels as (
    select node, position, code, list((label_code, n::double)) as counts
    from stored_label_counts
    anti join losers using (node, position)
    where node between $2 and $3 and node in (select unnest($1::integer[]))
    group by node, position, code
)

select stored_branches.*, counts
from stored_branches
left join labels using (node, position, code)
left join (select *, true as lost from losers) using (node, position)
where node between $2 and $3 and node in (select unnest($1::integer[])) and (lost is null or weight is null)
order by node, position, code = 0, code
