-- One row for each customer at as_of, and for a sample of them at each earlier cutoff.
-- Reads customer_days, further_orders and earlier_customers.
-- `ago` counts back from the cutoff: history has ago > 0, and only the next_ columns see the rest.
with cutoffs as (
    select unnest([{{ (days_back or [horizon]) | value }}]) as days_back
),

sample as (
    select user_id from earlier_customers
    where md5(user_id) < {{ sample_below | value }}
),

placed as (
    select
        customer_days.user_id,
        cutoffs.days_back,
        customer_days.days_ago,
        customer_days.orders,
        customer_days.lines,
        customer_days.spend
    from customer_days
    inner join sample on customer_days.user_id = sample.user_id
    cross join cutoffs
    where customer_days.days_ago - cutoffs.days_back > -{{ horizon | value }} and {{ (days_back | length > 0) | value }}
    union all
    select
        user_id,
        0 as days_back,
        days_ago,
        orders,
        lines,
        spend
    from customer_days
),

days as (
    select
        placed.user_id,
        placed.days_back,
        placed.lines,
        placed.spend,
        placed.days_ago - placed.days_back as ago,
        placed.orders + coalesce(further_orders.orders, 0) as orders
    from placed
    left join further_orders on placed.user_id = further_orders.user_id and placed.days_ago = further_orders.days_ago
),

-- DuckDB skips a null sooner than it applies an aggregate's filter.
split as (
    select
        *,
        if(ago > 0 and orders > 0, ago, null) as visit_ago,
        if(ago > 0, spend, null) as past_spend
    from days
)

select
    {{ as_of | value }} as as_of,
    days_back,
    user_id,
    count(visit_ago) as visits,
    sum(if(ago > 0, orders, null)) as orders,
    sum(if(ago > 0, lines, null)) as lines,
    round(sum(past_spend), 6) as spend,
    count(if(orders > 0, past_spend, null)) as priced_visits,
    round(max(past_spend), 6) as largest_spend,
    count(if(ago > 0 and orders = 0, 1, null)) as refund_days,
    max(visit_ago) as age,
    min(visit_ago) as idle,
    {% for name, horizons in half_lives.items() %}
        {% set weight = "exp(ago * " ~ (-0.6931471805599453 / (horizons * horizon)) | value ~ ")" %}
        round(sum({{ weight }} * sign(visit_ago)), 6) as {{ name }}_visits,
        round(sum({{ weight }} * past_spend), 4) as {{ name }}_spend,
    {% endfor %}
    -- Bit n is set if they bought in the nth horizon before the cutoff.
    bit_or(
        cast(sign(visit_ago) as bigint) << cast(least(floor(greatest(ago - 1, 0) / {{ horizon | value }}), 61) as integer)
    ) as active_periods,
    -- Visits in the season that is forecast, give or take two weeks, in earlier years.
    count(if(visit_ago > 182 and (visit_ago - 15) % 365 >= {{ (365 - horizon - 28) | value }}, 1, null))
        as seasonal_visits,
    coalesce(sum(if(ago <= 0, orders, null)), 0) as next_orders,
    round(coalesce(sum(if(ago <= 0, spend, null)), 0), 6) as next_spend
from split
group by days_back, user_id
having count(visit_ago) > 0
order by days_back, user_id
