-- One row for each exported variant of each campaign, every campaign's strongest first.
select
    campaign,
    variant,
    headline,
    body,
    audience,
    case when reliable then 'A reliable survey pattern' else 'A guess to test' end as evidence
from ad_variants
where exported
order by rank, campaign
