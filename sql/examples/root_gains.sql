-- The candidates at the root, best first.
select attribute, threshold, conditional_entropy, gain, gain_ratio, gini, chosen
from gains
where node = 0
order by gain desc
