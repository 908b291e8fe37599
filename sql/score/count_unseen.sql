-- The rows whose value training never saw, and one such value.
with cells as (
    select :cell as cell, count(*) as n
    from :rows
    group by 1
)
select sum(n), min(cast(cell as text))
from cells
where cell not in (:known)
