-- One row per impression, with the configured columns under their own names. Reads stored.
select
    day,
    {% include "clicks/logs/impression_id.jinja" %} as impression_id,
    shown_at as {{ layout.time.name | name }},
    {% for field in layout.texts %}
        nullif({{ field.column }}, '') as {{ field.name | name }},
    {% endfor %}
    clicked as {{ layout.label.name | name }}
from stored
