-- One row for each of the chosen, in order, with their orders and what they bought of the campaign's items.
-- Reads chosen_customers and wanted_purchases.
with bought as (
    select
        user_key,
        count(distinct days_ago) as times,
        sum(amount) as amount,
        min(days_ago) as days_ago,
        count(distinct item_key) as items,
        arg_min(item_key, (days_ago, item_key)) as latest_item
    from wanted_purchases
    where user_key in (select chosen_customers.user_key from chosen_customers)
    group by user_key
)

select
    chosen_customers.orders,
    chosen_customers.spend,
    chosen_customers.days_since_order,
    bought.times,
    bought.amount,
    bought.days_ago,
    bought.items,
    bought.latest_item,
    chosen_customers.related_item
from chosen_customers
left join bought on chosen_customers.user_key = bought.user_key
order by chosen_customers.place
