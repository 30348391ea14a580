-- One row: the customers before the backtest's cutoff, from which the sample's share is set. Reads customer_days.
select count(distinct user_id) as customers
from customer_days
where days_ago > {{ horizon | value }}
