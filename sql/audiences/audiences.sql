-- One row for each member of each campaign, with what the other groups know of them. Reads members and member_clicks.
with member_ids as ({% include "audiences/member_ids.sql" %})

select
    {% if has("follows") %}
        communities.community,
        member_interests.interests,
    {% endif %}
    {% if has("ad_variants") %}
        coalesce(members.variant, variants.variant) as variant,
    {% endif %}
    {% if has("member_clicks") %}
        member_clicks.predicted_ctr,
        member_clicks.ecpm,
    {% endif %}
    members.* exclude (variant)
from members
{% if has("follows") %}
    left join ({% include "audiences/member_communities.sql" %}) as communities on members.user_id = communities.user_id
    left join ({% include "audiences/member_interests.sql" %}) as member_interests
        on members.user_id = member_interests.user_id
{% endif %}
{% if has("ad_variants") %}
    left join ({% include "audiences/member_variants.sql" %}) as variants
        on members.campaign = variants.campaign and members.user_id = variants.user_id
{% endif %}
{% if has("member_clicks") %}
    left join member_clicks on members.campaign = member_clicks.campaign and members.user_id = member_clicks.user_id
{% endif %}
order by members.campaign, members.rank
