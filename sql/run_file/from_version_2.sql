-- Today's tables, as views over a version 2 file that is attached as `released`. Apart from older_findings.sql,
-- format 3 only added tables and columns that may stay empty, so every table is taken as it stands.

create view migrated.added_settings as
select 'holdout_column_order' as key, 'source' as value;
