-- One row per model. The pinned day's serves, or else the latest. Reads stored.
select
    {% for column in columns %}
        {{ column }},
    {% endfor %}
    day = coalesce({{ pin | value }}, max(day) over ()) as serving
from stored
