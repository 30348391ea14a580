-- One row per user with more clicks than the cut. Reads impressions and user_clicks.
select
    user_id,
    count(*) as impressions,
    cast(sum(clicked) as bigint) as clicks,
    count(distinct case when clicked = 1 then date_trunc('minute', shown_at) end) as clicking_minutes
from impressions
where
    user_id in (
        select user_clicks.user_id from user_clicks
        where user_clicks.clicks > {{ cut | value }}
    )
group by user_id
