-- The run file's tables. `row_count` is a whole number, or a double where rows are spread or have weights,
-- and `whole_rows` a double only where they have weights. An `answer` is a class, or a number.
-- Tables named stored_* hold codes; views.sql turns them back into the user's words.

create table run (key varchar, value varchar);
comment on table run is 'One row is a fact about the run, or a setting in force.';

create table rules (
    node integer, rule varchar, condition varchar, prediction answer, n row_count, share double,
    confidence double, positive_rate double, lift double, "rows" double, deviation double
);
comment on table rules is 'One row is a leaf that has rows: in words, and as a SQL condition on the data.';

create table findings (
    rank integer, node integer, segment varchar, prediction answer, n row_count, positives row_count,
    share double, positive_rate double, lift double, condition varchar, rate_low double, rate_high double,
    held_out_n row_count, held_out_rate double, "rows" double, held_out_rows double, mean double,
    past_period boolean, entities bigint, query varchar, excess double, own_share double, own_excess double
);
comment on table findings is 'One row is a large segment with a high rate of the positive class, or an unusual mean.';

create table low_findings as from findings;
comment on table low_findings is 'One row is a large segment with a low rate of the positive class.';

create table comparison (
    node integer, is_leaf boolean, segment varchar, condition varchar, n_a row_count, n_b row_count,
    value_a double, value_b double, difference double, difference_low double, difference_high double,
    contribution double, from_rate double, from_mix double, presence varchar, rows_a bigint, rows_b bigint,
    design_effect double, p_value double
);
comment on table comparison is 'One row is a node of a comparison, with the figures of both sides.';

create table balance (
    attribute varchar, segment varchar, share_a double, share_b double, evidence double, charge double,
    predicts_arm boolean
);
comment on table balance is 'One row is an attribute, with its segment that best tells the two arms apart.';

create table pruning (
    node integer, rule varchar, as_leaf double, as_split double, cut boolean, judged_rows row_count,
    step integer, alpha double, leaves integer
);
comment on table pruning is 'One row is a pruning decision, with the two figures that were compared.';

create table pruning_rows (
    node integer, position integer, number varchar, right_as_leaf boolean, right_as_split boolean
);
comment on table pruning_rows is 'One row is a row of a small validation table, at a node that pruning judged.';

create table metrics (evaluated_on varchar, metric varchar, label varchar, value double);
comment on table metrics is 'One row is a figure of how well the tree does on some rows, or on one label of them.';

create table sizes (leaves integer, evaluated_on varchar, metric varchar, value double);
comment on table sizes is 'One row is a figure of how well the best subtree with so many leaves does.';

create table cumulative_gains (evaluated_on varchar, share double, caught double);
comment on table cumulative_gains is 'One row is a share of the rows, likeliest first, and its share of the positive class.';

create table confusion (evaluated_on varchar, actual varchar, predicted varchar, n whole_rows);
comment on table confusion is 'One row is a cell of a confusion matrix.';

create table queries (step varchar, sql varchar using compression zstd, seconds double);
comment on table queries is 'One row is a statement that the run sent to the engine.';

create table stored_messages (message ubigint, parts varchar, wordings map(varchar, varchar));
comment on table stored_messages is 'One row is a message: its id and parameters as JSON, and its words in each language.';

create table stored_notices (place integer, message ubigint, is_of_table boolean);
comment on table stored_notices is 'One row is a row of notices, in codes.';

create table stored_attributes (
    position integer, attribute varchar, role varchar, kind varchar, distinct_values bigint, missing bigint,
    reason ubigint, storage varchar, reading varchar
);
comment on table stored_attributes is 'One row is a row of attributes, in codes.';

create table stored_values (position integer, code integer, value varchar);
comment on table stored_values is 'One row is a value of a categorical column, with its code. 0 means missing.';

create table stored_nodes (
    node integer, parent integer, depth integer, branch varchar, branch_code integer, path varchar,
    status varchar, n row_count, prediction answer, entropy double, split_attribute varchar, threshold double,
    query varchar, reason ubigint, "rows" double, variance double,
    -- Why the node was split or growth stopped, as a code and as a message, even if it was then pruned.
    growth varchar, growth_reason ubigint,
    -- How a tie between classes was settled, and their codes.
    class_tie varchar, tied_classes smallint[], split integer
);
comment on table stored_nodes is 'One row is a row of nodes, in codes.';

create table stored_splits (split integer, position integer, thresholds double[], branches smallint[]);
comment on table stored_splits is 'One row is a question that nodes ask, with the branch of each code, or -1 for none.';

create table stored_segments (
    is_low boolean, rank integer, node integer, parent integer, depth integer, is_end boolean,
    feature integer, thresholds double[], branches smallint[], sums double[]
);
comment on table stored_segments is 'One row is a node of the small tree that leads to a finding which --max-conditions searched for.';

create table stored_sums (node integer, code integer, amount double);
comment on table stored_sums is 'One row is a sum over the rows at a node, such as the count of the class with that code.';

create table stored_label_counts (node integer, position integer, code integer, label_code integer, n row_count);
comment on table stored_label_counts is 'One row is a row of label_counts, in codes.';

create table stored_branches (
    node integer, position integer, code integer, n row_count, entropy double, weight double, gini double,
    split_info double, "rows" double, mean double, variance double, error double,
    -- Only a comparison has the rest.
    n_a row_count, n_b row_count, value_a double, value_b double, difference double, contribution double,
    from_rate double, from_mix double, effective_a double, effective_b double, variance_a double,
    variance_b double, error_a double, error_b double, share_error double, level double, level_error double,
    size double, beyond_share double
);
comment on table stored_branches is 'One row is a row of value_counts, entropies and weights, in codes.';

create table stored_gains (
    node integer, position integer, threshold double, threshold_text varchar, conditional_entropy double,
    gain double, split_info double, gain_ratio double, gini double, gini_fall double, chosen boolean,
    tied boolean, barred varchar, known_share double, known_entropy double, known_gini double,
    threshold_cost double, threshold_is_best boolean, average_gain double, score double, cost double,
    known_variance double, conditional_variance double, error double, known_error double, error_fall double,
    -- The kind of split, and the side (1 or 2) on which the rows with no value are counted, if any.
    kind varchar, missing_side tinyint,
    -- Only a comparison has the rest.
    z2_difference double, z2_share double, z2_level double, z2_mix double, evidence double,
    design_effect double, naming_bits double, charge double
);
comment on table stored_gains is 'One row is a row of gains, in codes.';

create table stored_thresholds (node integer, position integer, threshold double, n_left row_count, gain double);
comment on table stored_thresholds is 'One row is a row of thresholds, in codes.';

create table stored_groups (
    node integer, position integer, code integer, side tinyint, n row_count, rate double,
    -- Only a comparison has the rest.
    n_a row_count, n_b row_count, value_a double, value_b double, difference double, contribution double,
    from_rate double, from_mix double
);
comment on table stored_groups is 'One row is a row of groups, in codes.';

create table stored_partitions (
    node integer, position integer, members smallint, gain double, gini double, error double
);
comment on table stored_partitions is 'One row is a row of partitions. `members` has a bit for each of the values at the node.';
