-- Where --holdout-by cuts: the value such that about :wanted cases lie at or after it. It is never the
-- earliest value, so that some rows are left to learn from.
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
