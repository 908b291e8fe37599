-- The same counts as several label_counts.sql, from one pass over the rows. Each row is repeated for
-- each part, with that part's value.
select part, node, label, value, :sums
from (
    select node, label, :parts_and_values, :amounts
    from :level_rows
) as valued
group by part, node, label, value
