-- One row for each member of each campaign and of each of its exclusion lists, which hold nobody who is barred.
-- Reads campaign_members, and for the buyers rule_removals, eligibility and identities.
select
    campaign,
    user_id,
    holdout
from campaign_members
{% for campaign, kind, name in exclusions %}
    union all
    {% if kind == "holdout" %}
        select
            {{ name | value }} as campaign,
            user_id,
            false as holdout
        from campaign_members
        where holdout and campaign = {{ campaign | value }}
    {% else %}
        select distinct
            {{ name | value }} as campaign,
            ids.user_id,
            false as holdout
        from ({% with people = "eligibility" %}{% include "audiences/member_ids.sql" %}{% endwith %}) as ids
        inner join eligibility on ids.user_id = eligibility.user_id
        inner join rule_removals on ids.id = rule_removals.user_id
        where
            eligibility.barred_because is null
            and rule_removals.campaign = {{ campaign | value }}
            and rule_removals.rule = 'removed_as_recent_buyers'
    {% endif %}
{% endfor %}
