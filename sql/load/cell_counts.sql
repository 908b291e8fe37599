-- The cases that hold each distinct cell of one column. The limit guards against a column of identifiers.
select :place as place, cast(cell as text) as cell, n
from (
    select cell, :n as n
    from (select :cell as cell, :cases from :rows) as cells
    group by cell
    limit :most
) as counted
