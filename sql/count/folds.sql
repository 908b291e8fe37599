-- Deals the rows into folds like cards, class by class, after a shuffle that depends on nothing but
-- their content. So the folds are the same in any row order and on any engine.
select *, (row_number() over (order by label, shuffled, place) - 1) % :folds as fold
from (
    select *, (mixed * mixed % 2147483647 * mixed + place) % 2147483647 as shuffled
    from (
        select *, (place * 1103515245 + 12345) % 2147483647 as mixed
        from (
            select *, cast(row_number() over (order by label, :attributes) as bigint) as place
            from :encoded_rows
        ) as placed
    ) as mixing
) as shuffling
