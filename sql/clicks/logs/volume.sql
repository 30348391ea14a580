-- One row: a table's impressions and clicks, whether it has a row for each impression or for each user.
select
    {% if by_user %}
        cast(coalesce(sum(impressions), 0) as bigint) as impressions,
        cast(coalesce(sum(clicks), 0) as bigint) as clicks
    {% else %}
        count(*) as impressions,
        cast(coalesce(sum(clicked), 0) as bigint) as clicks
    {% endif %}
from {{ source | name }}
