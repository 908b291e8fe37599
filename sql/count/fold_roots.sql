-- Level 0 of several trees that grow side by side: each row, once for each tree that may learn from it.
select roots.node, label, :attributes, :amounts
from :folded_rows as folded
join :roots as roots on roots.fold = folded.fold
