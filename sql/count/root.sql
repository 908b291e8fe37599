-- The rows of level 0: all of them, at the root.
select 0 as node, label, :attributes, :amounts
from :encoded_rows
