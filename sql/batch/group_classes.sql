-- The rows of each class in each group.
select group_number, label_code, count(*) as n
from :rows
group by group_number, label_code
