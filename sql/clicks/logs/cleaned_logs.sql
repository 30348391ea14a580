-- One row per impression of the day, but for those of its abnormal users. Reads impressions and abnormal_users.
select {{ columns | join(", ") }}
from impressions
-- A filter, unlike an anti-join, keeps the rows in order, so that equal inputs give equal files.
where not coalesce(user_id in (select abnormal_users.user_id from abnormal_users), false)
