-- The weight of each class in the whole table.
select label_code, sum(weight) as weight
from (select :label as label_code, :weight as weight from :rows) as labelled
group by label_code
