-- One row for each line of one file, from its table of cells, which has the columns in `found`.
{% macro cell(name, kind="varchar") %}{{ name if name in found else "cast(null as " ~ kind ~ ")" }}{% endmacro %}
{# A column of whole numbers with blanks in it is often written with decimals. #}
{% macro id(text) -%}
    if(suffix({{ text }}, '.0'), regexp_replace({{ text }}, '^(\d+)\.0$', '\1'), {{ text }})
{%- endmacro %}
{# What an export writes once for each order, perhaps on its first line only. #}
{% macro of_order(name) %}
    {%- if "order_id" in found or has_undated -%}
        coalesce({{ name }}, min({{ name }}) over whole_order)
    {%- else %}{{ name }}{% endif -%}
{% endmacro %}
with typed as (
    select
        line,
        time,
        {{ id(cell("customer" if "customer" in found else "user_id")) }} as user_id,
        {{ cell("email") }} as email,
        {{ id(cell("order_id")) }} as order_id,
        {{ cell("item") }} as item,
        {{ cell("category") }} as category,
        {{ cell("consent") }} as consent,
        {{ cell("quantity" if "quantity" in found else "net_quantity", "double") }} as units,
        {% if "amount" in found %}
            amount as goods,
        {% elif "total" in found and total_is_per_line and "subtotal" not in found and "price" not in found %}
            total as goods,
        {% else %}
            {{ cell("price", "double") }} * abs(coalesce(units, 1)) as goods,
        {% endif %}
        {{ cell("total", "double") }} as total,
        {{ cell("subtotal", "double") }} as subtotal,
        -- A quantity that is net of refunds has allowed for them already.
        abs({{ cell("refunded" if "quantity" in found or "net_quantity" not in found else "", "double") }}) as refunded,
        {% set money = cell("money_text" if "money_text" in found else "currency") %}
        case
            when regexp_matches(upper({{ money }}), '[A-Z]{3}') then regexp_extract(upper({{ money }}), '[A-Z]{3}')
            {% for symbol, code in symbols.items() %}
                when contains({{ money }}, {{ symbol | value }}) then {{ code | value }}
            {% endfor %}
            else {{ cell("currency") }}
        end as currency,
        if(regexp_matches({{ cell("cancelled_at") }}, '[1-9]'), 'cancelled', lower({{ cell("status") }})) as status,
        {% if has_undated %}
            -- A line with no order, customer or time belongs to the order above it.
            if(
                coalesce({{ cell("order_id") }}, {{ cell("user_id") }}, {{ cell("email") }}) is null and time is null,
                last_value(coalesce({{ cell("order_id") }}, if(time is null, null, 'line ' || line)) ignore nulls)
                    over (order by line),
                coalesce({{ cell("order_id") }}, 'line ' || line)
            ) as order_key
        {% else %}
            coalesce({{ cell("order_id") }}, 'line ' || line) as order_key
        {% endif %}
    from {{ cells | name }}
),

filled as (
    select
        line,
        item,
        category,
        consent,
        units,
        coalesce(units < 0 or goods < 0 or (goods is null and total < 0), false) as is_return,
        {% for name in ["time", "user_id", "currency", "status"] %}
            {{ of_order(name) }} as order_{{ name }},
        {% endfor %}
        {% for name in ["email", "order_id", "total", "subtotal", "refunded"] %}
            {{ of_order(name) if name in found else name }} as order_{{ name }},
        {% endfor %}
        {% if "order_id" in found or has_undated %}
            sum(goods) over whole_order as order_goods,
            count(*) over whole_order as order_size,
        {% else %}
            goods as order_goods,
            1 as order_size,
        {% endif %}
        order_key,
        goods
    from typed
    {% if "order_id" in found or has_undated %}
        window whole_order as (partition by order_key)
    {% endif %}
),

priced as (
    select
        *,
        {% if "subtotal" in found %}
            -- Shopify's subtotal is after discounts, and before shipping and tax.
            goods * coalesce(order_subtotal / nullif(order_goods, 0), 1) as paid,
        {% elif "amount" in found or "price" in found or total_is_per_line %}
            goods as paid,
        {% else %}
            order_total / order_size as paid,
        {% endif %}
        least(1, coalesce(order_refunded / nullif(coalesce(order_total, order_goods), 0), 0)) as refund_share,
        coalesce(regexp_full_match(
            order_status,
            '(wc-)?(cancell?ed|void(ed)?|failed|refunded|returned|expired|trash|(checkout-)?draft)'
            || '|wc-pending|pending.payment'
        ), false) as is_undone
    from filled
)

select
    {{ file | value }} as file,
    line,
    order_time as time,
    -- WooCommerce gives every guest the customer id 0.
    if(
        lower(order_user_id) in ('guest', 'anonymous', 'walk-in', 'unknown', 'none', 'null', 'nan', 'n/a', '-')
        or (order_user_id = '0' and {{ ("email" in found) | value }}),
        null,
        order_user_id
    ) as user_id,
    order_email as email,
    order_order_id as order_id,
    item,
    category,
    consent,
    if(is_return, -abs(units), units) as quantity,
    if(is_return, -abs(paid), paid * (1 - refund_share)) as amount,
    order_currency as currency,
    is_return,
    not is_return and coalesce(amount, units, 1) > 0 as is_purchase,
    {% if "order_id" in found and ("status" in found or "cancelled_at" in found) %}
        -- A refund's own line counts only while the purchase that it undoes does.
        if(is_return, bool_or(is_undone and not is_return) over (partition by order_key), is_undone) as is_void
    {% else %}
        is_undone and not is_return as is_void
    {% endif %}
from priced
