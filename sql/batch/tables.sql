-- The tables of batch.duckdb. `run` is the name of a run's folder.

create table facts (key varchar, value varchar);
comment on table facts is 'One row is a fact about the batch.';

create table runs (
    run varchar, source varchar, group_value varchar, status varchar, error varchar,
    target varchar, positive varchar, positive_rate double, n bigint, leaves bigint, root_split varchar,
    evaluated_on varchar, accuracy double, baseline double,
    finding varchar, finding_n double, finding_rate double, finding_lift double,
    cost double, mean double, r2 double, rmse double, mae double
);
comment on table runs is 'One row is a run of a file or a group, whether it is done or has failed.';

create table rules (
    run varchar, node integer, rule varchar, condition varchar, prediction varchar, n double, share double,
    confidence double, positive_rate double, lift double, "rows" double, deviation double
);
comment on table rules is 'One row is a leaf of a run that has rows: in words, and as a SQL condition.';

create table metrics (run varchar, evaluated_on varchar, metric varchar, label varchar, value double);
comment on table metrics is
    'One row is a figure of how well a run does on some rows, or on one label of them.';
