-- One row for each customer segment and each item that it has bought. Items that are sensitive or no longer sell are
-- left out. Reads customers, order_lines, items and any campaign_items.
with on_sale as (
    select
        item,
        category
    from items
    where
        sensitive is null
        and last_sold >= (select max(every_item.last_sold) from items as every_item) - {{ days | value }}
        {% if only_listed %}
            and item in (select campaign_items.item from campaign_items)
        {% endif %}
),

buyers as (
    select
        order_lines.user_id,
        on_sale.item,
        -- One day's orders of each customer: by all their orders, regulars would stand out for every item.
        bool_or(order_lines.day = customers.last_order) as is_latest,
        any_value(customers.segment) as segment
    from order_lines
    inner join customers on order_lines.user_id = customers.user_id and order_lines.day <= customers.last_order
    inner join on_sale on coalesce(order_lines.item, order_lines.category) = on_sale.item
    where order_lines.is_purchase
    group by order_lines.user_id, on_sale.item
),

counted as (
    select
        segment,
        item,
        count(*) as own,
        count(*) filter (where is_latest) as lately
    from buyers
    group by segment, item
)

select
    counted.*,
    on_sale.category,
    cast(sum(counted.lately) over (partition by counted.item) as bigint) as everyone_lately
from counted
inner join on_sale on counted.item = on_sale.item
