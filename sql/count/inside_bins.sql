-- The rows in those bins of a numeric attribute that could hold a node's best threshold.
select level_rows.node, label, :attribute, :amounts
from :level_rows as level_rows
join :bins as bins on bins.slot = level_rows.node * :bin_count + :bin
