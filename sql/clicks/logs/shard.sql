-- One row per impression of a day's run of lines, keyed by its place in the run.
select
    day,
    shown_at,
    hour,
    minute,
    clicked,
    user_id,
    {% for field in fields %}
        {{ field.column }},
    {% endfor %}
    line - {{ first_line | value }} + {{ first_key | value }} as impression_key
from {{ source | name }}
where line between {{ first_line | value }} and {{ last_line | value }}
