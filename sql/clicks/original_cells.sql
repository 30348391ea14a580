-- One row per row of a user's file, given as the SQL `rows`: its cells untouched, and where it lies.
select
    {% for cell in cells %}
        {{ cell }},
    {% endfor %}
    cast({{ line or "null" }} as bigint) as number,
    {{ span }} as span
from {{ rows }}
