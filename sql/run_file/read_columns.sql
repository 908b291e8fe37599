-- Each source column, with its values in the order of their codes.
select
    attributes.*,
    array(select value from stored_values where position = attributes.position order by code) as vals
from stored_attributes as attributes
order by position
