-- One row per day, the latest first. Reads cleaned_logs.
select
    day,
    count(*) as impressions,
    cast(sum(clicked) as bigint) as clicks
from cleaned_logs
group by day
order by day desc
