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
    wordings['en'] as reason, query, wordings['zh'] as reason_zh, branch_code,
    coalesce("rows", n) as "rows", variance
from stored_nodes
join stored_messages on message = stored_nodes.reason
order by node;
comment on view nodes is 'One row is a node of the tree. The root is 0, at depth 0.';

create view stored_labels as
select code, value as label
from stored_values
where position = (select position from stored_attributes where role = 'target')
    -- A comparison's sums are by side, and not by class.
    and not exists (from stored_attributes where role = 'side');
comment on view stored_labels is 'One row is a class, with its code.';

create view node_labels as
select node, label, amount::row_count as n
from stored_sums
join stored_labels using (code)
order by node, code;
comment on view node_labels is 'One row is a class that has rows at a node.';

create view stored_sides as
with listed as (
    select node, position, side as code, list(coalesce(value, '(missing)') order by code = 0, code) as names
    from stored_groups
    left join stored_values using (position, code)
    group by node, position, side
    having max(stored_groups.code) > 0
)
select
    node, position, code,
    array_to_string(names[:12], ', ') || case when len(names) > 12 then ', … (' || len(names) || ')' else '' end as value
from listed;
comment on view stored_sides is 'One row is a side of a split into groups, named by its values.';

create view stored_branch_names as
select
    branches.*,
    attributes.attribute,
    case
        when gains.kind = 'values' then stored_values.value
        when gains.kind = 'groups' then stored_sides.value
        when threshold_text is null then ['not missing'][code]
        else ['<= ', '> '][code] || threshold_text || case when code = missing_side then ' or missing' else '' end
    end as value
from stored_branches as branches
join stored_attributes as attributes using (position)
join stored_gains as gains using (node, position)
left join stored_values using (position, code)
left join stored_sides using (node, position, code);
comment on view stored_branch_names is 'One row is a row of stored_branches, with its attribute and value.';

create view value_counts as
select node, attribute, value, n, coalesce("rows", n) as "rows"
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
select node, attribute, value, entropy, gini, error
from stored_branch_names
where entropy is not null
order by node, position, code;
comment on view entropies is 'Step 3. One row is the entropy, in bits, of the rows at a node that have one value.';

create view means as
select node, attribute, value, mean
from stored_branch_names
where mean is not null
order by node, position, code;
comment on view means is 'Step 2 for a numeric target. One row is the mean of the rows at a node that have one value.';

create view variances as
select node, attribute, value, variance
from stored_branch_names
where variance is not null
order by node, position, code;
comment on view variances is 'Step 3 for a numeric target. One row is the variance of the rows at a node that have one value.';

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
    gini_fall, average_gain, score, barred, cost, known_variance, conditional_variance, error, known_error, error_fall
from stored_gains
join stored_attributes using (position)
order by node, position;
comment on view gains is 'Step 5. One row is a candidate split of a node.';

create view comparison_branches as
select
    node, attribute, value, n_a, n_b, value_a, value_b, difference, effective_a, effective_b, variance_a,
    variance_b, error_a, error_b, share_error, level, level_error, size, beyond_share
from stored_branch_names
where n_a is not null
order by node, position, code;
comment on view comparison_branches is 'One row is a branch of a candidate split in a comparison, with the figures of both sides.';

create view comparison_gains as
select
    node, attribute, threshold, z2_difference, z2_share, z2_level, z2_mix, evidence, design_effect,
    naming_bits as cost, evidence / design_effect - naming_bits as score, charge, chosen, tied,
    barred is null as eligible
from stored_gains
join stored_attributes using (position)
where evidence is not null
order by node, position;
comment on view comparison_gains is 'One row is a candidate split in a comparison, with the evidence that its branches differ.';

create view contributions as
with parts as (
    select position, code, value, n_a, n_b, value_a, value_b, difference, contribution, from_rate, from_mix
    from stored_groups
    left join stored_values using (position, code)
    where node = 0
    union all
    select position, code, value, n_a, n_b, value_a, value_b, difference, contribution, from_rate, from_mix
    from stored_branch_names
    anti join stored_groups using (node, position)
    where node = 0
)
select
    attribute, value, row_number() over (partition by position order by abs(contribution) desc, code) as rank,
    n_a, n_b, value_a, value_b, difference, contribution, from_rate, from_mix,
    case when n_a = 0 then 'new' when n_b = 0 then 'lost' end as presence
from parts
join stored_attributes using (position)
where contribution is not null
order by position, rank;
comment on view contributions is 'One row is a value of an attribute, or a side of its best threshold, with its part of the whole change.';

create view thresholds as
select node, attribute, threshold, n_left, gain
from stored_thresholds
join stored_attributes using (position)
order by node, position, threshold;
comment on view thresholds is 'One row is a candidate threshold of a numeric attribute at a small node. Under the Gini or error criterion, its gain is the fall in that measure.';

create view "groups" as
select members.node, attribute, stored_values.value, stored_sides.value as side, n, rate
from stored_groups as members
join stored_attributes using (position)
left join stored_values using (position, code)
left join stored_sides
    on (stored_sides.node, stored_sides.position, stored_sides.code) = (members.node, members.position, side)
order by members.node, members.position, members.side, members.code;
comment on view "groups" is 'One row is a value of a candidate that is split in two, with its side.';

create view partitions as
with places as (
    select node, position, code, row_number() over (partition by node, position order by code) - 1 as place
    from stored_groups
    join stored_attributes using (position)
    -- Among ordered values, missing has no position: it joins whichever side it gains most on.
    where code > 0 or (reading not like '%"ordered": true%' and reading not like '%"bands": [%')
)
select
    node, attribute,
    string_agg(coalesce(value, '(missing)'), ', ' order by code = 0, code) as side,
    any_value(gain) as gain, any_value(gini) as gini, any_value(error) as error
from stored_partitions
join places using (node, position)
join stored_attributes using (position)
left join stored_values using (position, code)
where (members >> place) & 1 = 1
group by node, position, attribute, members
order by node, position, members;
comment on view partitions is 'One row is a way to part an attribute''s values in two at a small node, named by one side.';

create view contenders as
with winners as (
    select node, nodes.n, gains.score
    from stored_nodes as nodes
    join stored_gains as gains using (node)
    where nodes.status = 'split' and gains.chosen
),

falls as (
    select
        *,
        case (select value from run where key = 'criterion')
            when 'gini' then gini_fall when 'error' then error_fall else gain
        end as fall
    from stored_gains
),

splits as (
    select
        position,
        sum(n * fall) filter (chosen) as won,
        -- An attribute that tells much the same as the winner loses narrowly, and then has little left to add.
        sum(n * fall) filter (not chosen and gains.score > 0 and gains.score >= 0.8 * winners.score) as close_gain
    from falls as gains
    join winners using (node)
    group by position
)

select
    attribute,
    coalesce(won / nullif(sum(won) over (), 0), 0) as importance,
    coalesce(close_gain / nullif(sum(won) over (), 0), 0) as runner_up
from stored_attributes
left join splits using (position)
where role = 'feature'
order by importance desc, position;
comment on view contenders is 'One row is a feature, with its importance and with what it nearly won.';

create view importance as
select attribute, importance from contenders;
comment on view importance is 'One row is a feature, with its share of the fall in impurity over all splits.';
