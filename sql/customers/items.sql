-- One row for each item that a known customer bought before as_of. Reads order_lines.
with bought as (
    select
        coalesce(item, category) as item,
        category,
        user_id,
        day,
        amount
    from order_lines
    where is_purchase and user_id is not null and day < {{ as_of | value }} and coalesce(item, category) is not null
)

select
    row_number() over (order by item) - 1 as item_key,
    item,
    arg_min(category, (day, category)) as category,
    count(distinct user_id) as buyers,
    round(sum(amount), 2) as sales,
    max(day) as last_sold
from bought
group by item
order by item
