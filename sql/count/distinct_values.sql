-- How many values each node's winning numeric attribute has there. Pruning by description length
-- charges a split for the thresholds that it could choose from.
select node, count(value) as n
from (
    select distinct level_rows.node, :value as value
    from :level_rows as level_rows
    join :splits as splits on splits.node = level_rows.node
) as node_values
group by node
