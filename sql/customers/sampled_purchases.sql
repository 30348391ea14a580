-- The purchases of the customers who are sampled at an earlier cutoff, who are numbered anew.
-- Reads purchases and customer_windows.
with sampled as (
    select
        user_key,
        cast(row_number() over (order by user_key) - 1 as integer) as new_key
    from ({% include "customers/user_keys.sql" %}) as keys
)

select
    sampled.new_key as user_key,
    purchases.item_key,
    purchases.days_ago,
    purchases.amount
from purchases
inner join sampled on purchases.user_key = sampled.user_key
