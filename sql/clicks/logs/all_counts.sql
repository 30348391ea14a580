-- One row per impression: the packed history of every pair. Reads the `parts`, which come from pair_counts.sql.
-- If those are `ordered`, they are set side by side, which needs no memory. Spark has no such join.
{% set first = parts[0] if parts else "row_keys" %}
select
    {% for pair in pairs %}
        {{ pair.column }},
    {% endfor %}
    {{ first }}.impression_key
from {{ first }}
{% for part in parts[1:] %}
    {% if ordered %}
        positional join {{ part }}
    {% else %}
        inner join {{ part }} on {{ first }}.impression_key = {{ part }}.impression_key
    {% endif %}
{% endfor %}
