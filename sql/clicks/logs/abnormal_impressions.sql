-- One row: how many of the day's impressions are its abnormal users'. Reads impressions and abnormal_users.
select count(*) as impressions
from impressions
where impressions.user_id in (select abnormal_users.user_id from abnormal_users)
