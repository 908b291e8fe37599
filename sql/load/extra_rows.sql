-- Signs of rows that are not data: a last row of totals, and copies of the header.
with signs as (
    select
        rowid as row_id,
        :is_total as is_total,
        :ends_like_header as ends_like_header,
        case when :ends_like_header then :is_header end as is_header
    from :rows
    where :is_kept
)

select
    max(row_id) as last_row,
    count(case when is_total then 1 end) as totals,
    max(case when is_total then row_id end) as total_row,
    count(case when is_header then 1 end) as headers,
    count(case when ends_like_header then 1 end) as header_endings
from signs
