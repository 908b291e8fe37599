-- The same rows as descend.sql, for an engine that looks a number up in a list faster than it joins.
-- `child` reads the lists that stand for `splits` and `routes`, and is NULL if the row has no route.
select *
from (select :child as node, label, :attributes, :amounts from :level_rows as level_rows) as routed
where node is not null
