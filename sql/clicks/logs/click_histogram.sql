-- One row per number of clicks: how many users have it. This is the paper's power-law curve. Reads user_clicks.
select
    clicks,
    count(*) as users
from user_clicks
group by clicks
order by clicks
