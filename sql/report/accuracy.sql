-- One row for each set of rows that the tree was judged on. $1 is the positive class.
with sizes as (
    select
        evaluated_on,
        sum(n) as "rows",
        coalesce(sum(n) filter (actual = predicted), 0) as "right",
        sum(n) filter (actual = $1) as positives
    from confusion
    group by evaluated_on
),

fractions as (
    select
        evaluated_on,
        max(value) filter (metric = 'accuracy') as accuracy,
        max(value) filter (metric = 'baseline') as baseline,
        max(value) filter (metric = 'cost') as cost,
        max(value) filter (metric = 'baseline_cost') as baseline_cost,
        max(value) filter (metric = 'recall' and label = $1) as recall,
        max(value) filter (metric = 'precision' and label = $1) as "precision",
        max(value) filter (metric = 'auc') as auc,
        max(value) filter (metric = 'top_tenth') as top_tenth
    from metrics
    group by evaluated_on
)

-- `metrics` has 0 for a recall of 0 / 0.
select * exclude (positives) replace (case when positives > 0 then recall end as recall)
from sizes
join fractions using (evaluated_on)
