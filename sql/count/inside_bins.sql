-- The rows in those bins of a numeric attribute that could hold a node's best threshold. The first join
-- passes over the nodes that have no such bin, before any row's bin is worked out.
select level_rows.node, label, :attribute, :amounts
from :level_rows as level_rows
join :nodes as nodes on nodes.node = level_rows.node and nodes.part = :part
join :bins as bins on bins.slot = nodes.first_slot + :bin
