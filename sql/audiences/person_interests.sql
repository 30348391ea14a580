-- One row for each person who has a community or an interest. Reads follows, user_communities, any identities, and
-- what the two included queries read.
with ids as (
    select user_id as id from follows
    union
    select user_id as id from user_communities
),

member_ids as (
    select
        ids.id,
        {{ "coalesce(identities.user_id, ids.id)" if has("identities") else "ids.id" }} as user_id
    from ids
    {% if has("identities") %}
        left join identities on ids.id = identities.alias and not identities.shared
    {% endif %}
),

communities as ({% include "audiences/member_communities.sql" %}),

interests as ({% include "audiences/member_interests.sql" %})

select
    coalesce(communities.user_id, interests.user_id) as user_id,
    communities.community,
    interests.interests
from communities
full join interests on communities.user_id = interests.user_id
order by user_id
