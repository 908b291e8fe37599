-- Steps 1 and 2 of the hand calculation, for all open nodes: the rows of each value and class. A value's
-- classes add up to its count. The value is a number, a bin of numbers, or the codes of a few categorical
-- attributes side by side. One statement holds several of these queries, told apart by `part`.
select :part as part, node, label, :value as value, :sums
from :level_rows as level_rows
group by node, label, value
