-- How many pieces the rows are in. It reads no column.
select coalesce(max(piece), 0) + 1 as pieces
from (select spark_partition_id() as piece from :rows) as pieces
