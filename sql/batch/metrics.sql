-- The metrics of the attached run file, for the batch's table of that name.
select :run as run, evaluated_on, metric, label, value
from attached.metrics
