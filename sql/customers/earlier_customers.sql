-- One row for each customer known before the latest horizon, so that no later order sways the sample.
-- Reads customer_days.
select distinct user_id
from customer_days
where days_ago > {{ horizon | value }}
