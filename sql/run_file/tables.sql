-- The run file's tables. `row_count` is a whole number, or a double where rows are spread with weights.
-- Tables named stored_* hold codes; views.sql turns them back into the user's words.

create table run (key varchar, value varchar);
comment on table run is 'One row is a fact about the run, or a setting in force.';

create table rules (
    node integer, rule varchar, condition varchar, prediction varchar, n row_count, share double,
    confidence double, positive_rate double, lift double
);
comment on table rules is 'One row is a leaf that has rows: in words, and as a SQL condition on the data.';

create table findings (
    rank integer, node integer, segment varchar, prediction varchar, n row_count, positives row_count,
    share double, positive_rate double, lift double
);
comment on table findings is 'One row is a large segment with a high rate of the positive class.';

create table pruning (
    node integer, rule varchar, as_leaf double, as_split double, cut boolean, judged_rows row_count
);
comment on table pruning is 'One row is a pruning decision, with the two figures that were compared.';

create table pruning_rows (
    node integer, position integer, number varchar, right_as_leaf boolean, right_as_split boolean
);
comment on table pruning_rows is 'One row is a row of a small validation table, at a node that pruning judged.';

create table metrics (evaluated_on varchar, metric varchar, label varchar, value double);
comment on table metrics is 'One row is a fraction: accuracy, baseline, or precision, recall or f1 of a label.';

create table confusion (evaluated_on varchar, actual varchar, predicted varchar, n bigint);
comment on table confusion is 'One row is a cell of a confusion matrix.';

create table queries (step varchar, sql varchar, seconds double);
comment on table queries is 'One row is a statement that the run sent to the engine.';

create table stored_messages (message ubigint, parts varchar, wordings map(varchar, varchar));
comment on table stored_messages is 'One row is a message: its id and parameters as JSON, and its words in each language.';

create table stored_notices (place integer, message ubigint);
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
    status varchar, n row_count, prediction varchar, entropy double, split_attribute varchar, threshold double,
    query varchar, reason ubigint,
    -- Why the node was split or growth stopped, as a code and as a message, even if it was then pruned.
    growth varchar, growth_reason ubigint,
    class_tie varchar, split integer
);
comment on table stored_nodes is 'One row is a row of nodes, in codes.';

create table stored_splits (split integer, position integer, thresholds double[], branches smallint[]);
comment on table stored_splits is 'One row is a question that nodes ask, with the branch of each code, or -1 for none.';

create table stored_sums (node integer, code integer, amount double);
comment on table stored_sums is 'One row is a sum over the rows at a node, such as the count of the class with that code.';

create table stored_label_counts (node integer, position integer, code integer, label_code integer, n row_count);
comment on table stored_label_counts is 'One row is a row of label_counts, in codes.';

create table stored_branches (
    node integer, position integer, code integer, n row_count, entropy double, weight double, gini double,
    split_info double
);
comment on table stored_branches is 'One row is a row of value_counts, entropies and weights, in codes.';

create table stored_gains (
    node integer, position integer, threshold double, threshold_text varchar, conditional_entropy double,
    gain double, split_info double, gain_ratio double, gini double, gini_fall double, chosen boolean,
    tied boolean, barred varchar, known_share double, known_entropy double, known_gini double,
    threshold_cost double, threshold_is_best boolean, average_gain double, score double
);
comment on table stored_gains is 'One row is a row of gains, in codes.';

create table stored_thresholds (node integer, position integer, threshold double, n_left row_count, gain double);
comment on table stored_thresholds is 'One row is a row of thresholds, in codes.';
