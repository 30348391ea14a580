-- One row per row of a user's file, given as the SQL `rows`: its cells untouched, and where it lies.
select
    {% for cell in cells %}
        {{ cell }},
    {% endfor %}
    cast({{ line or 0 }} as bigint) as line,
    {{ span }} as span,
    coalesce({% for cell in cells %}nullif({{ cell }}, ''), {% endfor %}null) is not null as is_filled
from {{ rows }}
