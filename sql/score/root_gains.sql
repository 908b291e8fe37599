-- What each attribute would gain at the root. The views can't be read until the run's messages are stored.
select attribute, gain
from stored_gains
join stored_attributes using (position)
where node = 0
order by position
