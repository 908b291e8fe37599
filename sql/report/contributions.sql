-- The $2 largest contributions of each of the $1 attributes that score best at the root.
with best as (
    select attribute, score, evidence
    from comparison_gains
    where node = 0 and attribute in (select attribute from contributions where rank = 2)
    order by score desc nulls last, evidence desc, attribute
    limit $1
)

select contributions.*, count(*) over (partition by attribute) as "values"
from contributions
join best using (attribute)
qualify rank <= $2
order by score desc nulls last, evidence desc, attribute, rank
