-- The encoded rows of a large table, with the codes of its numbers' bins packed into further words.
select :columns, :words
from :encoded_rows
