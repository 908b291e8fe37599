-- The rows that need counting. The largest child of a split has what is left of its parent's counts, and
-- those children are numbered last.
select node, label, :columns
from :level_rows as level_rows
where level_rows.node < :counted
