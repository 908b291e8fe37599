-- One row for each set of rows that a tree of numbers was judged on.
select
    evaluated_on,
    max(value) filter (metric = 'r2') as r2,
    max(value) filter (metric = 'rmse') as rmse,
    max(value) filter (metric = 'mae') as mae,
    max(value) filter (metric = 'baseline_rmse') as baseline_rmse,
    max(value) filter (metric = 'baseline_mae') as baseline_mae
from metrics
group by evaluated_on
