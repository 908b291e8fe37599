-- The cells of several columns, from one pass over the rows.
select part as place, value as cell, 1 as n
from (select :parts_and_values from :rows) as cells
