-- One row: whether counting.py needs under half of DuckDB's memory limit. Reads `rows` and `history`.
-- It keeps each pair's result and each field's numbers, and each thread works on one field or pair at a time.
with today as (
    select
        count(*) as impressions,
        coalesce(sum(
            1
            {% for fields in (layout.first, layout.second) %}
                * greatest(
                    {% for field in fields if field.separator %}
                        len(string_split({{ field.column }}, {{ field.separator | value }})),
                    {% endfor %}
                    1
                )
            {% endfor %}
        ), 0) as combinations
    from {{ rows | name }}
),

past as (
    select count(*) as impressions from {{ history | name }}
)

select
    today.impressions * {{ result_bytes }}
    + past.impressions * {{ history_bytes }}
    + (today.combinations * 100 + past.impressions * 20) * {{ threads }}
    < parse_formatted_bytes(current_setting('memory_limit')) / 2 as fits
from today
cross join past
