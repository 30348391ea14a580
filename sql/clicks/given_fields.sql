-- One row per row of `typed`, a file of users or ads: the fields that it has under their stored names, and its line.
select
    {% for field in fields %}
        {{ (field.header | name) if field == time else plain_id(field.header | name) }} as {{ field.column }},
    {% endfor %}
    {% for other in others %}
        {{ other | name }},
    {% endfor %}
    {{ line | name }} as line
from typed
