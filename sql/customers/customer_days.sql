-- One row for each customer and day before as_of with a purchase or a refund. Reads order_lines.
select
    user_id,
    cast(date_diff('day', day, {{ as_of | value }}) as integer) as days_ago,
    {% if has_baskets %}
        -- With no order id, the items of one moment are an order, and so is each line that has no item.
        cast(
            count(distinct if(order_id is null, hash(time), hash(order_id)))
            filter (where is_purchase and coalesce(order_id, item) is not null)
            + count(*) filter (where is_purchase and coalesce(order_id, item) is null) as integer
        ) as orders,
    {% else %}
        cast(count(*) filter (where is_purchase) as integer) as orders,
    {% endif %}
    cast(count(*) filter (where is_purchase) as integer) as lines,
    sum(amount) as spend
from order_lines
where user_id is not null and day < {{ as_of | value }}
group by user_id, day
