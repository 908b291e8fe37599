-- How a number's values are distributed, for choosing its bins: the rows of each of some equal intervals,
-- with the least and greatest value found there. One statement holds a query for each attribute.
select :part as part, min(x) as least_x, max(x) as greatest_x, cast(sum(cases) as bigint) as n
from (
    select x, cases, :interval as slot
    from (select :number as x, :cases as cases from :source_rows as source_rows) as numbers
) as slotted
where slot is not null
group by slot
