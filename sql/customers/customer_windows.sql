-- One row for each customer at as_of, and for a sample of them at each earlier cutoff.
-- Reads customer_days and earlier_customers.
-- `ago` counts back from the cutoff: history has ago > 0, and only the next_ columns see the rest.
{% set history = "filter (where ago > 0)" %}
{% set bought = "filter (where ago > 0 and orders > 0)" %}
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
        customer_days.days_ago - cutoffs.days_back as ago,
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
        days_ago as ago,
        orders,
        lines,
        spend
    from customer_days
)

select
    {{ as_of | value }} as as_of,
    days_back,
    user_id,
    count(*) {{ bought }} as visits,
    sum(orders) {{ history }} as orders,
    sum(lines) {{ history }} as lines,
    round(sum(spend) {{ history }}, 6) as spend,
    count(spend) {{ bought }} as priced_visits,
    round(max(spend) {{ history }}, 6) as largest_spend,
    count(*) filter (where ago > 0 and orders = 0) as refund_days,
    max(ago) {{ bought }} as age,
    min(ago) {{ bought }} as idle,
    {% for name, horizons in half_lives.items() %}
        {% set weight = "exp(ago * " ~ (-0.6931471805599453 / (horizons * horizon)) | value ~ ")" %}
        round(sum({{ weight }}) {{ bought }}, 6) as {{ name }}_visits,
        round(sum(spend * {{ weight }}) {{ history }}, 4) as {{ name }}_spend,
    {% endfor %}
    -- Bit n is set if they bought in the nth horizon before the cutoff.
    bit_or(
        cast(1 as bigint) << cast(least(floor(greatest(ago - 1, 0) / {{ horizon | value }}), 61) as integer)
    ) {{ bought }} as active_periods,
    -- Visits in the season that is forecast, give or take two weeks, in earlier years.
    count(*) filter (
        where ago > 182 and orders > 0 and (ago - 15) % 365 >= {{ (365 - horizon - 28) | value }}
    ) as seasonal_visits,
    coalesce(sum(orders) filter (where ago <= 0), 0) as next_orders,
    round(coalesce(sum(spend) filter (where ago <= 0), 0), 6) as next_spend
from placed
group by days_back, user_id
having count(*) {{ bought }} > 0
order by days_back, user_id
