-- At each node, an attribute's counts must add up to the node's rows, and its weights to 1.
with counted as (
    select node, attribute, sum(n) as n from value_counts group by node, attribute
),

weighed as (
    select node, attribute, sum(weight) as weight from weights group by node, attribute
)

select
    count(*) as candidates,
    bool_and(abs(counted.n - nodes.n) < 1e-6) as counts_add_up,
    bool_and(abs(weighed.weight - 1) < 1e-9) as weights_add_up
from counted
join weighed using (node, attribute)
join nodes using (node)
