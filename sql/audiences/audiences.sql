-- One row for each member of each campaign, with what the other groups know of them. Reads members and member_clicks.
with member_ids as ({% include "audiences/member_ids.sql" %}),

{% if has("follows") %}
    member_communities as ({% include "audiences/member_communities.sql" %}),

    member_interests as ({% include "audiences/member_interests.sql" %}),
{% endif %}

{% if has("ad_variants") %}
    member_variants as ({% include "audiences/member_variants.sql" %}),
{% endif %}

chosen as (select * from members)

select
    members.campaign,
    members.rank,
    members.user_id,
    members.holdout,
    members.score,
    {% if has("follows") %}
        member_communities.community,
        member_interests.interests,
    {% endif %}
    {% if has("ad_variants") %}
        coalesce(members.variant, member_variants.variant) as variant,
    {% else %}
        members.variant,
    {% endif %}
    {% if has("member_clicks") %}
        member_clicks.predicted_ctr,
        member_clicks.ecpm,
    {% endif %}
    members.reason
from chosen as members
{% if has("follows") %}
    left join member_communities on members.user_id = member_communities.user_id
    left join member_interests on members.user_id = member_interests.user_id
{% endif %}
{% if has("ad_variants") %}
    left join member_variants
        on members.campaign = member_variants.campaign and members.user_id = member_variants.user_id
{% endif %}
{% if has("member_clicks") %}
    left join member_clicks on members.campaign = member_clicks.campaign and members.user_id = member_clicks.user_id
{% endif %}
order by members.campaign, members.rank
