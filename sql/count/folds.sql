-- Deals the shuffled rows into folds like cards, class by class, or in the order of a numeric target.
select *, (row_number() over (order by :stratum, shuffle, place) - 1) % :folds as fold
from :shuffled_rows
