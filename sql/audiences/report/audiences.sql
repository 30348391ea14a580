-- One row for each campaign and ad, with the share of its people whom the ad is for. Those without an ad come last.
-- Reads audiences, which has `columns`.
select
    campaign,
    {{ "variant" if "variant" in columns else "null" }} as variant,
    count(*) / sum(count(*)) over (partition by campaign) as share
from audiences
where not holdout
group by campaign, variant
order by campaign asc, variant is null asc, share desc, variant asc
