-- One row for each member whom some ad variant fits: a reliable one first, then the narrowest, then the strongest.
-- Reads members, eligibility, ad_variants, sensitive_topics and any customers.
{% from "audiences/fits.jinja" import fits %}
with harmless as (
    select ad_variants.*
    from ad_variants
    anti join sensitive_topics as topics
        on topics.kind = 'variant' and ad_variants.campaign = topics.campaign and ad_variants.variant = topics.name
)

select
    members.campaign,
    members.user_id,
    first(harmless.variant order by harmless.reliable desc, harmless.share asc, harmless.rank asc) as variant
from members
inner join eligibility on members.user_id = eligibility.user_id
inner join harmless on members.campaign = harmless.campaign
where {{ fits("eligibility", "harmless", has("customers")) }}
group by members.campaign, members.user_id
