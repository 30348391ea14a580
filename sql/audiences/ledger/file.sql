-- The rows of one list or removal list, in the order of their hashes so as not to reveal the ranking.
with hashes as (
    select distinct
        hash_1,
        hash_2
    from {{ table | name }}
    where campaign = {{ campaign | value }} and platform = {{ platform.name | value }}
)

select
    {% for header in platform.header or ["hash"] %}
        nullif(lower(hex(hashes.hash_{{ loop.index }})), '') as {{ header | name }},
    {% endfor %}
from hashes
order by hashes.hash_1, hashes.hash_2
