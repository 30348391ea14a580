-- One row for each exported variant of each campaign, every campaign's strongest first.
select
    campaign,
    variant,
    headline,
    body,
    body as headline_note,
    audience,
    case
        when customer_segment is not null then 'A best seller'
        when reliable then 'A reliable survey pattern'
        else 'A guess'
    end || if(written_by = 'template', '', '; written by a language model') as evidence
from ad_variants
where exported
order by rank, campaign
