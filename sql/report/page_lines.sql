-- How many lines the steps of each node listed in $1 take. The range in $2 and $3 shortens the scan.
with lines as (
    select node from stored_branches
    union all
    select node from stored_thresholds
    union all
    select node from stored_partitions
)

select node, count(*) as lines
from lines
where node between $2 and $3 and node in (select unnest($1::integer[]))
group by node
