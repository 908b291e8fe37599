-- The five steps of the hand calculation, in the user's own words.

create view stored_branch_names as
select
    branches.*,
    attributes.attribute,
    case
        when attributes.kind = 'categorical' then stored_values.value
        when branches.code = 1 then '<= ' || stored_gains.threshold_text
        when branches.code = 2 then '> ' || stored_gains.threshold_text
    end as value
from stored_branches as branches
join attributes using (position)
join stored_gains using (node, position)
left join stored_values using (position, code);
comment on view stored_branch_names is 'One row is a row of stored_branches, with its attribute and value.';

create view value_counts as
select node, attribute, value, n
from stored_branch_names
order by node, position, code;
comment on view value_counts is 'Step 1. One row counts the rows at a node that have one value of an attribute.';

create view label_counts as
select branches.node, branches.attribute, branches.value, labels.value as label, counts.n
from stored_label_counts as counts
join stored_branch_names as branches using (node, position, code)
join stored_values as labels
    on labels.code = counts.label_code
    and labels.position = (select position from attributes where role = 'target')
order by counts.node, counts.position, counts.code, counts.label_code;
comment on view label_counts is 'Step 2. One row counts the rows at a node that have one value and one class.';

create view entropies as
select node, attribute, value, entropy, gini
from stored_branch_names
where entropy is not null
order by node, position, code;
comment on view entropies is 'Step 3. One row is the entropy, in bits, of the rows at a node that have one value.';

create view weights as
select node, attribute, value, weight
from stored_branch_names
where weight is not null
order by node, position, code;
comment on view weights is 'Step 4. One row is the share of the rows at a node that have one value.';

create view gains as
select node, attribute, stored_gains.* exclude (node, position, threshold_text)
from stored_gains
join attributes using (position)
order by node, position;
comment on view gains is 'Step 5. One row is a candidate split of a node.';

create view thresholds as
select node, attribute, threshold, n_left, gain
from stored_thresholds
join attributes using (position)
order by node, position, threshold;
comment on view thresholds is 'One row is a candidate threshold of a numeric attribute at a small node. Under the Gini criterion, its gain is the fall in the Gini index.';

create view importance as
with splits as (
    select stored_gains.position, sum(nodes.n * stored_gains.gain) as bits
    from nodes
    join stored_gains using (node)
    where nodes.status = 'split' and stored_gains.chosen
    group by stored_gains.position
)
select attribute, coalesce(bits / nullif(sum(bits) over (), 0), 0) as importance
from attributes
left join splits using (position)
where role = 'feature'
order by importance desc, position;
comment on view importance is 'One row is a feature, with its share of all the information that the splits gain.';
