-- One row of tests on the columns' values, such as whether any date is infinite. It reads every row.
select :tests
from :source
