-- One row for each person who is in the audience of the variant's survey rule. Reads eligibility and ad_variants.
{% from "audiences/fits.jinja" import fits %}
select
    eligibility.user_id,
    ad_variants.confidence as score,
    'In the audience of ' || ad_variants.variant || ': ' || ad_variants.audience as reason
from eligibility
inner join ad_variants on {{ fits("eligibility", "ad_variants", has("customers")) }}
where ad_variants.campaign = {{ campaign.name | value }} and ad_variants.variant = {{ wanted | value }}
