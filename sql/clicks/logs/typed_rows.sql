-- One row per impression that the reader gave, under the stored names. `line` orders them.
select
    cast({{ layout.time.header | name }} as date) as day,
    {{ layout.time.header | name }} as shown_at,
    cast(hour({{ layout.time.header | name }}) as tinyint) as hour,
    cast(minute({{ layout.time.header | name }}) as tinyint) as minute,
    {% if labelled %}
        cast(coalesce({{ layout.label.header | name }}, false) as tinyint) as clicked,
    {% endif %}
    {% if layout.user %}
        {{ layout.user.header | name }} as user_id,
    {% else %}
        cast(null as varchar) as user_id,
    {% endif %}
    {% for field in layout.fields %}
        coalesce({{ field.header | name }}, '') as {{ field.column }},
    {% endfor %}
    {% if join_key %}
        {{ join_key }} as join_key,
    {% endif %}
    {{ line | name }} as line
from {{ source | name }}
