-- Accuracy on each set of rows, beside that of always guessing the commonest class.
select
    evaluated_on,
    max(value) filter (metric = 'accuracy') as accuracy,
    max(value) filter (metric = 'baseline') as baseline
from metrics
group by evaluated_on
order by evaluated_on
