-- The rows at a run of the level's nodes, where the counts of all at once would take too much memory.
select level_rows.node - :first as node, label, :columns
from :level_rows as level_rows
where level_rows.node >= :first and level_rows.node < :after
