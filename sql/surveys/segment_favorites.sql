-- One row for each customer segment and each of the items that it buys most, the largest segment first. Items that
-- are sensitive or no longer sell are left out. Reads customers, order_lines, items and any campaign_items.
with segments as (
    select
        segment,
        count(*) as people,
        cast(sum(count(*)) over () as bigint) as total,
        avg(orders) as orders,
        median(days_since_order) as idle
    from customers
    group by segment
),

on_sale as (
    select
        item,
        category
    from items
    where
        sensitive is null
        and last_sold >= (select max(every_item.last_sold) from items as every_item) - {{ days | value }}
        {% if campaign %}
            and item in (
                select campaign_items.item from campaign_items
                where campaign_items.campaign = {{ campaign | value }}
            )
        {% endif %}
),

bought as (
    select
        customers.segment,
        on_sale.item,
        on_sale.category,
        count(distinct customers.user_id) as own,
        -- One day's orders of each customer: by all their orders, regulars would stand out for every item.
        count(distinct customers.user_id) filter (where order_lines.day = customers.last_order) as lately,
        cast(sum(lately) over (partition by on_sale.item) as bigint) as everyone_lately,
        count(*) over () as compared
    from order_lines
    inner join customers on order_lines.user_id = customers.user_id and order_lines.day <= customers.last_order
    inner join on_sale on coalesce(order_lines.item, order_lines.category) = on_sale.item
    where order_lines.is_purchase
    group by customers.segment, on_sale.item, on_sale.category
)

select
    segments.*,
    bought.item,
    bought.category,
    bought.lately,
    bought.everyone_lately,
    bought.compared
from segments
inner join bought on segments.segment = bought.segment
where bought.own >= {{ least | value }}
qualify row_number() over (partition by bought.segment order by bought.own desc, bought.item asc) <= {{ most | value }}
order by segments.people desc, segments.segment asc, bought.own desc, bought.item asc
