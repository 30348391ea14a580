-- One row for each customer and day before as_of with a purchase or a refund. Reads order_lines.
-- Counting distinct orders would double the time, so a day's keys count as one here, and further_orders has the rest.
{% from "customers/order_key.jinja" import order_key %}
with lines as (
    select
        user_id,
        is_purchase,
        amount,
        cast(date_diff('day', day, {{ as_of | value }}) as integer) as days_ago,
        {{ order_key() }} as order_key
    from order_lines
    where user_id is not null and day < {{ as_of | value }}
)

select
    user_id,
    days_ago,
    {% if has_baskets %}
        cast(count(if(is_purchase, 1, null)) - greatest(count(order_key) - 1, 0) as integer) as orders,
        min(order_key) != max(order_key) as has_further_orders,
    {% else %}
        cast(count(if(is_purchase, 1, null)) as integer) as orders,
        false as has_further_orders,
    {% endif %}
    cast(count(if(is_purchase, 1, null)) as integer) as lines,
    sum(amount) as spend
from lines
group by user_id, days_ago
