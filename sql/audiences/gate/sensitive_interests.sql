-- One row for each sensitive interest: those named, and those that hold only items which are under a named one.
-- Reads item_interests and named.
with sensitive_items as (
    select
        item_interests.item,
        min(named.topic) as topic
    from item_interests
    inner join named on item_interests.interest = named.interest
    group by item_interests.item
)

select
    item_interests.interest,
    coalesce(min(named.topic), min(sensitive_items.topic)) as topic
from item_interests
left join sensitive_items on item_interests.item = sensitive_items.item
left join named on item_interests.interest = named.interest
group by item_interests.interest
having bool_and(sensitive_items.item is not null)
order by item_interests.interest
