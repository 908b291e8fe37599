-- The candidate splits of the nodes listed in $1, each with the thresholds or sets that it chose from, if listed.
with listed as (
    select node, position, list((threshold, n_left::double, gain) order by threshold) as thresholds
    from stored_thresholds
    where node between $2 and $3 and node in (select unnest($1::integer[]))
    group by node, position
),

grouped as (
    select node, position, list((code, side) order by code) as members
    from stored_groups
    where node between $2 and $3 and node in (select unnest($1::integer[]))
    group by node, position
),

parted as (
    select node, position, list((members, gain, gini, error) order by members) as partitions
    from stored_partitions
    where node between $2 and $3 and node in (select unnest($1::integer[]))
    group by node, position
)

select stored_gains.*, listed.thresholds, grouped.members, parted.partitions
from stored_gains
left join listed using (node, position)
left join grouped using (node, position)
left join parted using (node, position)
where node between $2 and $3 and node in (select unnest($1::integer[]))
order by node, position
