-- One row for each id of each member, of one campaign or of all.
-- Reads members, or the table `people`, and identities.
with people as (
    select distinct user_id
    from {{ people | default("members") | name }}
    {% if only is defined %}
        where campaign = {{ only | value }}
    {% endif %}
)

select
    user_id as id,
    user_id
from people
{% if has("identities") %}
    union all
    select
        identities.alias as id,
        identities.user_id
    from identities
    inner join people on identities.user_id = people.user_id
    where not identities.shared
{% endif %}
