-- A shuffle that depends on nothing but the rows' content, so that the folds are the same in any row
-- order and on any engine.
with placed as (
    select *, cast(row_number() over (order by label, :content) as bigint) as place
    from :encoded_rows
),

mixed as (
    select *, (place * 1103515245 + 12345) % 2147483647 as mix
    from placed
)

select *, (mix * mix % 2147483647 * mix + place) % 2147483647 as shuffle
from mixed
