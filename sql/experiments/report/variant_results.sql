-- One row for each variant and kind of result, the most shown tests first. Each test is named once, beside its control.
with ranked as (
    select
        *,
        sum(impressions) over (partition by test) as test_impressions,
        row_number() over (partition by test order by verdict != 'control', impressions desc, variant asc) as place
    from variant_results
)

select
    variant,
    cost_per_result,
    verdict,
    cost_verdict,
    budget_share,
    action,
    reason,
    if(place = 1, test, '') as heading
from ranked
order by test_impressions desc, test asc, place asc
