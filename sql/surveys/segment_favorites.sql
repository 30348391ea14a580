-- One row for each customer segment and each of the items that it buys most, the largest segment first.
-- Reads segment_sizes, segment_buyers and any campaign_items.
with bought as (
    select
        *,
        count(*) over () as compared
    from segment_buyers
    {% if campaign %}
        where item in (
            select campaign_items.item from campaign_items
            where campaign_items.campaign = {{ campaign | value }}
        )
    {% endif %}
)

select
    segments.segment,
    segments.people,
    segments.total,
    segments.orders,
    segments.idle,
    bought.item,
    bought.category,
    bought.lately,
    bought.everyone_lately,
    bought.compared
from segment_sizes as segments
inner join bought on segments.segment = bought.segment
where bought.own >= {{ least | value }}
qualify row_number() over (partition by bought.segment order by bought.own desc, bought.item asc) <= {{ most | value }}
order by segments.people desc, segments.segment asc, bought.own desc, bought.item asc
