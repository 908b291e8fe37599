-- Deals the shuffled rows into folds like cards, class by class.
select *, (row_number() over (order by label, shuffle, place) - 1) % :folds as fold
from :shuffled_rows
