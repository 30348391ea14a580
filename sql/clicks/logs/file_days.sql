-- One row per day of a file.
select
    day,
    count(*) as impressions,
    min(line) as first_line,
    max(line) as last_line,
    min(shown_at) as first_time,
    max(shown_at) as last_time
from {{ source | name }}
group by day
order by day
