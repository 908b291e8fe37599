-- The rules of the attached run file, for the batch's table of that name.
select :run as run, node, rule, condition, prediction, n, share, confidence, positive_rate, lift, "rows", deviation
from attached.rules
