-- The leaves that hold the most rows of the positive class beyond their share, at most $1 of them.
with above_average as (
    select *, positive_rate / lift as average, n * positive_rate as positives
    from rules
    where lift >= 1.1
),

-- exp(-surprise) bounds the chance that as many random rows would reach the leaf's rate.
weighed as (
    select
        *,
        positives * ln(lift)
        + (n - positives) * ln(greatest(1 - positive_rate, 1e-300) / (1 - average)) as surprise
    from above_average
)

select node, prediction, n, share, positive_rate, lift, positives
from weighed
-- Among many leaves some stand out by chance, so the more there are, the more is asked of each.
where surprise >= ln(2 * (select count(*) from rules)) and positives > 2.5
order by round(positives - n * average, 6) desc, node
limit $1
