-- Level 0 of several segments that are counted side by side: each row, once for each segment that holds it.
select roots.node, label, :attributes, :amounts
from :encoded_rows as encoded
join :roots as roots on :is_member
