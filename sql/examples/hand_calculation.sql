-- Steps 1 to 4 at the root, side by side, as they are written on paper.
select
    value_counts.attribute,
    value_counts.value,
    value_counts.n,
    (
        select string_agg(label || ' ' || n, ', ' order by label)
        from label_counts
        where (node, attribute) = (0, value_counts.attribute) and value is not distinct from value_counts.value
    ) as label_counts,
    entropies.entropy,
    weights.weight
from value_counts
join entropies
    on (entropies.node, entropies.attribute) = (0, value_counts.attribute)
    and entropies.value is not distinct from value_counts.value
join weights
    on (weights.node, weights.attribute) = (0, value_counts.attribute)
    and weights.value is not distinct from value_counts.value
join attributes on attributes.attribute = value_counts.attribute
where value_counts.node = 0
order by attributes.position, value_counts.value
