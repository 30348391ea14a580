-- One row for each person who converted or ordered. Reads converters and order_lines, if any.
{% if has_conversions %}
    select distinct user_id from converters
{% endif %}
{% if has_conversions and has("order_lines") %}
    union
{% endif %}
{% if has("order_lines") %}
    select distinct user_id from order_lines
    where user_id is not null
{% endif %}
