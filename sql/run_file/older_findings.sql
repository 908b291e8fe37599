-- The findings of a version 1 or 2 file, with the columns that follow from the others. They never overlap.
create view migrated.findings as
with average as (
    select try_cast(prediction as double) as average from released.nodes where node = 0
), with_excess as (
    select * exclude (average) replace (coalesce(positives * (1 - 1 / lift), n * (mean - average)) as excess)
    from (from blank.findings union all by name from released.findings), average
)
select * replace (share as own_share, excess as own_excess) from with_excess;
