-- One row of answers about the values of columns.
select :tests
from :source
