-- A figure in the last row, the sum of the numbers above it, and whether any of those equals the figure.
select max(:figure) as figure, sum(number) as total, bool_or(number = :figure) as recurs
from (select :number as number from :rows where :is_above) as numbers
