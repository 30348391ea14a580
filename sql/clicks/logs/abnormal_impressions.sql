-- One row: how many of the day's impressions are its abnormal users'.
select count(*) as impressions
from impressions
where impressions.user_id in (select abnormal_users.user_id from abnormal_users)
