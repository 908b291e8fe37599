-- The class counts of each node, with classes numbered from 0.
select node_labels.node, stored_values.code - 1 as label, node_labels.n::double as n
from node_labels
join stored_values on stored_values.value = node_labels.label
join attributes using (position)
where attributes.role = 'target'
