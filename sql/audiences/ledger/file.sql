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
        {% for header in platform.header %}
            {% set hash = "hash_" ~ loop.index if loop.index <= platform.hashes | length else "''" %}
            nullif(lower(hex({{ hash }})), '') as {{ header | name }}{{ "" if loop.last else "," }}
        {% endfor %}
    {% else %}
        lower(hex(hash_1)) as identifier
    {% endif %}
from pairs
order by hash_1, hash_2
