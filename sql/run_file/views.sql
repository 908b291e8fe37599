-- The tables that users query: the tree, and the five steps of the hand calculation, in their own words.

create view notices as
select wordings['en'] as notice, wordings['zh'] as notice_zh
from stored_notices
join stored_messages using (message)
order by place;
comment on view notices is 'One row is something that the user was told about the data.';

create view attributes as
select
    attribute, role, kind, distinct_values, missing, wordings['en'] as reason, wordings['zh'] as reason_zh,
    position, storage, reading
from stored_attributes
join stored_messages on message = reason
order by position;
comment on view attributes is 'One row is a source column, and what was decided about it.';

create view nodes as
select
    node, parent, depth, branch, path, status, n, prediction, entropy, split_attribute, threshold,
    wordings['en'] as reason, query, wordings['zh'] as reason_zh, branch_code
from stored_nodes
join stored_messages on message = stored_nodes.reason
order by node;
comment on view nodes is 'One row is a node of the tree. The root is 0, at depth 0.';

create view stored_labels as
select code, value as label
from stored_values
where position = (select position from stored_attributes where role = 'target');
comment on view stored_labels is 'One row is a class, with its code.';

create view node_labels as
select node, label, amount::row_count as n
from stored_sums
join stored_labels using (code)
order by node, code;
comment on view node_labels is 'One row is a class that has rows at a node.';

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
join stored_attributes as attributes using (position)
join stored_gains using (node, position)
left join stored_values using (position, code);
comment on view stored_branch_names is 'One row is a row of stored_branches, with its attribute and value.';

create view value_counts as
select node, attribute, value, n
from stored_branch_names
order by node, position, code;
comment on view value_counts is 'Step 1. One row counts the rows at a node that have one value of an attribute.';

create view label_counts as
select branches.node, branches.attribute, branches.value, labels.label, counts.n
from stored_label_counts as counts
join stored_branch_names as branches using (node, position, code)
join stored_labels as labels on labels.code = counts.label_code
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
select
    node, attribute, threshold, conditional_entropy, gain, split_info, gain_ratio, gini, chosen, tied,
    barred is null as eligible, known_share, known_entropy, known_gini, threshold_cost, threshold_is_best,
    gini_fall, average_gain, score, barred
from stored_gains
join stored_attributes using (position)
order by node, position;
comment on view gains is 'Step 5. One row is a candidate split of a node.';

create view thresholds as
select node, attribute, threshold, n_left, gain
from stored_thresholds
join stored_attributes using (position)
order by node, position, threshold;
comment on view thresholds is 'One row is a candidate threshold of a numeric attribute at a small node. Under the Gini criterion, its gain is the fall in the Gini index.';

create view importance as
with splits as (
    select stored_gains.position, sum(nodes.n * stored_gains.gain) as bits
    from stored_nodes as nodes
    join stored_gains using (node)
    where nodes.status = 'split' and stored_gains.chosen
    group by stored_gains.position
)
select attribute, coalesce(bits / nullif(sum(bits) over (), 0), 0) as importance
from stored_attributes
left join splits using (position)
where role = 'feature'
order by importance desc, position;
comment on view importance is 'One row is a feature, with its share of all the information that the splits gain.';
