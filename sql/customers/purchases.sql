-- One row for each customer, item and day before as_of on which they bought it. Reads order_lines, items and
-- customer_windows.
with keys as ({% with days_back = 0 %}{% include "customers/user_keys.sql" %}{% endwith %})

select
    keys.user_key,
    items.item_key,
    date_diff('day', order_lines.day, {{ as_of | value }}) as days_ago,
    round(sum(order_lines.amount), 2) as amount
from order_lines
inner join keys on order_lines.user_id = keys.user_id
inner join items on coalesce(order_lines.item, order_lines.category) = items.item
where order_lines.is_purchase and order_lines.day < {{ as_of | value }}
group by keys.user_key, items.item_key, order_lines.day
-- By item, so that reading a campaign's items skips the rest of the file.
order by items.item_key asc, keys.user_key asc, days_ago desc
