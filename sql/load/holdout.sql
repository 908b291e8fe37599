-- Goes through the shuffled cases class by class, and holds one out whenever the share so far falls short.
-- So each class gives its share, and a row that stands for several cases is divided.
with numbered as (
    select *, cast(sum(cases) over (order by label, shuffle, place) as bigint) as cases_so_far
    from :shuffled_rows
)

select
    :cells,
    cast(floor(cases_so_far * :share + 0.5) - floor((cases_so_far - cases) * :share + 0.5) as bigint) as held_cases
from numbered
