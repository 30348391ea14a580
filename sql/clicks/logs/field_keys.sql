-- One row per impression, with its fields as integer keys, which group and join far faster than text.
-- Reads `source`, and `users_of` if given.
{% import "clicks/logs/keys.jinja" as keys %}
select
    {% for field in fields %}
        {% if field.column in ("hour", "minute") %}
            cast(hash({{ field.column }}) >> 2 as bigint) as {{ field.column }},
        {% elif field.column == "user_id" %}
            {{ keys.text_key("coalesce(user_id, '')", true) }} as user_id,
        {% else %}
            {{ keys.text_key(field.column, field in first) }} as {{ field.column }},
        {% endif %}
        {% if field.separator %}
            {{ keys.value_keys(field, field in first, padding) }} as {{ field.column }}_values,
        {% endif %}
    {% endfor %}
    {% if labelled %}
        cast(clicked as bigint) * {{ click }} + 1 as counts
    {% else %}
        impression_key
    {% endif %}
from {{ source | name }}
{% if users_of %}
    where coalesce(user_id, '') in (select coalesce(wanted.user_id, '') from {{ users_of | name }} as wanted)
{% endif %}
