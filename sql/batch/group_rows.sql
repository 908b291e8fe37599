-- The clean rows, group after group, so that reading one group skips the blocks of the others.
-- Within a group they keep the source's order.
select *
from (
    select :group_number as group_number, row_number() over () as place, :cells
    from :rows
) as numbered
order by group_number, place
