-- A confusion matrix. `predicted` is a position in the tree's labels.
select actual, predicted, count(*) as n
from :judged as judged
group by actual, predicted
