-- The training rows, made cheap to count. The label becomes a small number, and the codes of the
-- categorical attributes are packed side by side into a few 64-bit words. Other columns stay as they are.
select :label as label, :words, :plain_columns
from :source_rows
