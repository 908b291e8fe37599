-- One row of tests on the columns' types, such as their collation, without reading any of the source.
select :tests
from (select 1) as one_row
left join (select * from :source limit 0) as no_rows on true
