-- One row for each member: what they bought in the test, and what their earlier orders say about it.
-- Reads members and order_lines.
with days as (
    select
        members.member,
        -- A date with no hour, on the first day, may come after the start. So it is never history.
        order_lines.time >= members.starts_at or order_lines.time = date_trunc('day', members.starts_at) as in_test,
        date_diff('day', order_lines.day, cast(members.starts_at as date)) as ago,
        cast(bool_or(order_lines.is_purchase) as double) as bought,
        cast(coalesce(sum(cast(order_lines.amount as decimal(24, 6))), 0) as double) as amount
    from members
    inner join order_lines on members.user_id = order_lines.user_id
    where order_lines.day <= {{ end | value }}
    group by members.member, in_test, ago
),

tested as (
    select
        member,
        max(bought) as conversion,
        sum(amount) as revenue
    from days
    where in_test
    group by member
),

history as (
    select
        member,
        sum(bought) as orders,
        sum(amount) as spend,
        min(ago) filter (where bought > 0) as idle,
        max(ago) as age,
        sum(if(ago <= {{ length | value }}, amount, 0)) as spend_last_period,
        sum(if(ago > 364 - {{ length | value }} and ago <= 364, amount, 0)) as spend_last_year,
        {% for half_life in half_lives %}
            sum(amount * pow(0.5, ago / {{ half_life }})) as {{ ("spend_" ~ half_life) | name }},
            sum(bought * pow(0.5, ago / {{ half_life }})) as {{ ("orders_" ~ half_life) | name }},
        {% endfor %}
        true as has_history
    from days
    where not in_test
    group by member
),

everyone as (select distinct member from members)

select
    history.*,
    coalesce(tested.conversion, 0) as conversion,
    coalesce(tested.revenue, 0) as revenue
from everyone
left join tested on everyone.member = tested.member
left join history on everyone.member = history.member
order by everyone.member
