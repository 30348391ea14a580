-- One row for each customer, with their segment. Reads forecasts.
with shop as (
    select coalesce(median((age - idle) / (visits - 1)), {{ horizon | value }}) as usual_gap
    from forecasts
    where visits > 1
),

paced as (
    select
        forecasts.*,
        -- The days between their orders, leaning on the shop's while they have few.
        (forecasts.age - forecasts.idle + shop.usual_gap) / forecasts.visits as usual_gap
    from forecasts
    cross join shop
)

select
    user_id,
    {{ as_of | value }} - cast(age as integer) as first_order,
    {{ as_of | value }} - cast(idle as integer) as last_order,
    idle as days_since_order,
    orders,
    round(spend, 2) as spend,
    case
        when age <= {{ horizon | value }} then 'new'
        when visits = 1 then 'one-time'
        when idle > greatest(5 * usual_gap, 3 * {{ horizon | value }}) then 'lapsed'
        when idle > greatest(2 * usual_gap, {{ horizon | value }}) then 'slipping away'
        when visits >= 4 then 'loyal'
        else 'occasional'
    end as segment,
    p_purchase,
    expected_orders,
    expected_spend
from paced
order by user_id
