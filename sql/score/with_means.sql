-- Each scored row, with the mean that its node predicts.
select scored.*, means.mean
from :scored as scored
join :means as means on means.at_node = scored.node
