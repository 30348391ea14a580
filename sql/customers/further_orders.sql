-- One row for each customer and day with more orders than customer_days has counted. Reads order_lines too.
{% from "customers/order_key.jinja" import order_key %}
select
    customer_days.user_id,
    customer_days.days_ago,
    count(distinct {{ order_key() }}) - 1 as orders
from order_lines
inner join customer_days
    on
        order_lines.user_id = customer_days.user_id
        and date_diff('day', order_lines.day, {{ as_of | value }}) = customer_days.days_ago
where customer_days.has_further_orders
group by customer_days.user_id, customer_days.days_ago
