-- What the cells of text columns look like, counted. A shape has 9 for each digit: $9,999.99 or 99/99/9999.
-- A cell that is no number or date has the shape NULL. A cast is much cheaper than a regular expression, so
-- what it can read is sorted into a few shapes by the signs that matter.
with cast_cells as (
    select place, cell, n, abs(try_cast(cell as double)) as size
    from :cells
),

shaped as (
    select
        place,
        cell,
        n,
        case
            when cell is null then 'missing'
            when size is not null and strpos(cell, '_') = 0 then
                case
                    when isnan(size) then 'missing'
                    when isinf(size) then 'inf'
                    when strpos(cell, '.') > 0 then
                        case
                            -- 1.234 may be a thousand and more
                            when size >= 1 and size < 1000 and rtrim(cell) like '%.___' then '9.999'
                            -- 3.10 may be the version after 3.9
                            when rtrim(cell) like '%.10' then '9.10'
                            else '9.9'
                        end
                    when ltrim(cell) >= '00' and ltrim(cell) < '0:' then '09'
                    when strpos(cell, 'e') > 0 or strpos(cell, 'E') > 0 then '9e9'
                    when size >= 1e38 then '999999999999999999999999999999999999999'
                    when size >= 1e15 then '9999999999999999'
                    else '9'
                end
            when regexp_full_match(:narrowed, :missing) then 'missing'
            when regexp_full_match(:narrowed, :figure) then :shape
        end as shape
    from cast_cells
)

select
    place,
    shape,
    sum(n) as n,
    min(left(cell, 80)) as least,
    max(left(cell, 80)) as greatest,
    coalesce(max(bit_length(cell)), 0) / 8 as longest
from shaped
group by place, shape
