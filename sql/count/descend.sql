-- The recursion: the rows of the next level, as a filtered subquery over those of this one.
-- `splits` says what each node asks, and `routes` which child each answer leads to. A row whose child
-- is a leaf has no route, and drops out. A row that is spread has a route to every child.
select routes.child as node, label, :attributes, :amounts
from :level_rows as level_rows
join :splits as splits on splits.node = level_rows.node
join :routes as routes on routes.slot = splits.first_slot + :answer
