-- One row per row of `typed`, a file of users or ads: the fields that it has under their stored names, and its line.
select
    {% for field in fields %}
        {% if field.column == "shown_at" %}
            {{ field.header | name }} as shown_at,
        {% else %}
            {{ plain_id(field.header | name) }} as {{ field.column }},
        {% endif %}
    {% endfor %}
    {% for other in others %}
        {{ other | name }},
    {% endfor %}
    {{ line | name }} as line
from typed
