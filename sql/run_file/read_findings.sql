-- The rows of `findings` and `low_findings`, as the records in model/segment.py.
with listed as (
    select false as is_low, * from findings
    union all
    select true as is_low, * from low_findings
)
select
    is_low, rank, node, segment, n, coalesce("rows", n) as "rows", share, coalesce(positive_rate, mean) as rate,
    rate_low, rate_high, positives, lift, excess, own_share, own_excess, held_out_rows, held_out_rate,
    coalesce(past_period, false) as past_period, entities, condition, query
from listed
order by is_low, rank
