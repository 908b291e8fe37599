-- The rows in those bins of a numeric attribute that may hide a sharp threshold, to be counted by value.
select level_rows.node, label, :attribute, :amounts
from :level_rows as level_rows
join :bins as bins on bins.slot = level_rows.node * :codes + :code
