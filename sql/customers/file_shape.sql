-- One row: what must be known of a file's table of cells before its lines can be cleaned.
select
    count(*) > count(time) as has_undated,
    false
    {% for id in ids %}
        or bool_or({{ is_rounded(id) }})
    {% endfor %} as has_rounded_ids,
    {% if "total" in found and "order_id" in found %}
        -- A column Total is an order's, repeated on its lines, unless it varies within an order.
        exists(
            select orders.order_id from {{ cells | name }} as orders
            where orders.order_id is not null
            group by orders.order_id
            having min(abs(orders.total)) != max(abs(orders.total))
        ) as total_is_per_line
    {% else %}
        true as total_is_per_line
    {% endif %}
from {{ cells | name }}
