-- One row: whether counting.py needs under half of DuckDB's memory limit. Reads `rows` and `history`.
-- It keeps each pair's result and each field's numbers, and each thread works on one field or pair at a time.
{% macro most_values(fields) -%}
greatest(1{% for field in fields if field.separator %}, len(string_split({{ field.column }}, {{ field.separator | value }})){% endfor %})
{%- endmacro %}
with today as (
    select
        count(*) as impressions,
        coalesce(sum({{ most_values(layout.first) }} * {{ most_values(layout.second) }}), 0) as combinations
    from {{ rows | name }}
),

past as (
    select count(*) as impressions from {{ history | name }}
)

select
    today.impressions * {{ 8 * layout.pairs | length }}
    + past.impressions * {{ 20 + 3 * (layout.first + layout.second) | length }}
    + (today.combinations * 100 + past.impressions * 20) * {{ threads }}
    < parse_formatted_bytes(current_setting('memory_limit')) / 2 as fits
from today
cross join past
