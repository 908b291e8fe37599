-- The value from which on the rows come nearest to the wanted number, with an earlier one left to learn from.
with dated as (
    select :moment as moment, :cases as cases
    from :rows
),

moments as (
    select
        moment,
        sum(sum(cases)) over (order by moment desc) as cases_from_here,
        min(moment) over () as earliest
    from dated
    where moment is not null
    group by moment
)

select moment
from moments
where moment > earliest
order by abs(cases_from_here - :wanted), moment desc
limit 1
