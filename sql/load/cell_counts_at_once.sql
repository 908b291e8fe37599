-- The same counts as cell_counts.sql for several columns, from one pass over the rows.
select part, value, n
from (
    select part, value, :n as n, row_number() over (partition by part order by value) as place
    from (select :parts_and_values, :cases from :rows) as cells
    group by part, value
) as counted
where place <= :most
