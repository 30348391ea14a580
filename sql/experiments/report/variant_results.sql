-- One row for each variant and kind of result, the most shown tests first, each led by its control.
select
    test,
    variant,
    cost_per_result,
    verdict,
    cost_verdict,
    budget_share,
    action,
    reason
from variant_results
order by sum(impressions) over (partition by test) desc, test asc, verdict != 'control', impressions desc, variant asc
