-- One row for each customer and each item that they still buy. Reads purchases, items, customers and customer_windows.
with keys as ({% with days_back = 0 %}{% include "customers/user_keys.sql" %}{% endwith %}),

pairs as (
    select
        user_key,
        item_key,
        count(*) as times,
        min(days_ago) as days_ago,
        sum(pow(0.5, days_ago / {{ half_life | value }})) as weight
    from purchases
    group by user_key, item_key
)

select
    keys.user_id,
    items.item,
    items.category,
    pairs.times,
    pairs.days_ago,
    greatest(round(pairs.weight, 6), 0.000001) as weight
from pairs
inner join keys on pairs.user_key = keys.user_key
inner join customers on keys.user_id = customers.user_id
inner join items on pairs.item_key = items.item_key
-- An interest has faded once it weighs less than one purchase three half-lives before their last order.
where pairs.weight >= pow(0.5, 3 + customers.days_since_order / {{ half_life | value }})
order by keys.user_id, items.item
