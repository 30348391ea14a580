-- One row for each id of each member, of one campaign or of all. Reads members and identities.
with people as (
    select distinct user_id
    from members
    where campaign = coalesce({{ only | default(none) | value }}, campaign)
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
