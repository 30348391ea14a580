-- One row for each of the chosen, in order, with their orders and what they bought of the campaign's items.
-- Reads chosen_customers, customers, purchases, wanted_items and item_weights.
with theirs as materialized (
    select * from purchases
    where user_key in (select chosen_customers.user_key from chosen_customers)
),

related as (
    select
        theirs.user_key,
        arg_min(theirs.item_key, (-item_weights.weight, theirs.item_key)) as related_item
    from theirs
    inner join item_weights on theirs.item_key = item_weights.item_key
    where item_weights.weight > 0
    group by theirs.user_key
),

bought as (
    select
        user_key,
        count(distinct days_ago) as times,
        sum(amount) as amount,
        min(days_ago) as days_ago,
        count(distinct item_key) as items,
        arg_min(item_key, (days_ago, item_key)) as latest_item
    from theirs
    where item_key in (select wanted_items.item_key from wanted_items)
    group by user_key
)

select
    customers.orders,
    customers.spend,
    customers.days_since_order,
    bought.times,
    bought.amount,
    bought.days_ago,
    bought.items,
    bought.latest_item,
    related.related_item
from chosen_customers
inner join customers on chosen_customers.user_id = customers.user_id
left join bought on chosen_customers.user_key = bought.user_key
left join related on chosen_customers.user_key = related.user_key
order by chosen_customers.place
