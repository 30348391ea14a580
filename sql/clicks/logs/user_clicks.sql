-- One row per known user who clicked in the window. Reads impressions.
select
    user_id,
    count(*) as clicks
from impressions
where clicked = 1 and user_id is not null
group by user_id
