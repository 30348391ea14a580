-- One row for each variant and kind of result, the control first.
select
    variant,
    impressions,
    rate,
    verdict,
    cost_per_result,
    cost_verdict,
    budget_share
from variant_results
order by verdict != 'control', impressions desc, variant asc
