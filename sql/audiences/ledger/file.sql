-- The rows of one list or removal list, in the order of their hashes so as not to reveal the ranking.
with pairs as (
    select distinct
        hash_1,
        hash_2
    from {{ table | name }}
    where campaign = {{ campaign | value }} and platform = {{ platform.name | value }}
)

select
    {% if platform.header %}
        nullif(lower(hex(hash_1)), '') as {{ platform.header[0] | name }},
        nullif(lower(hex(hash_2)), '') as {{ platform.header[1] | name }}
        {% for header in platform.header[2:] %}, null as {{ header | name }}{% endfor %}
    {% else %}
        lower(hex(hash_1)) as identifier
    {% endif %}
from pairs
order by hash_1, hash_2
