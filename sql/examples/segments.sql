-- The segments that hold the most rows of the positive class beyond what the average would give them.
select rule, n, share, positive_rate, lift
from rules
where lift > 1
order by n * positive_rate * (1 - 1 / lift) desc
limit 20
