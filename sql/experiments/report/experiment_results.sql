-- One row for each arm of each experiment, with both metrics side by side.
select
    experiment,
    arm,
    any_value(status) as status,
    any_value(people) as people,
    any_value(verdict) filter (where metric = 'conversion') as verdict,
    any_value(added) filter (where metric = 'conversion') as added_buyers,
    any_value(added) filter (where metric = 'revenue') as added_revenue,
    any_value(verdict) filter (where metric = 'revenue') as revenue_verdict,
    any_value(cost_per_added_buyer) as cost_per_added_buyer,
    any_value(return_on_spend) as return_on_spend
from experiment_results
group by experiment, arm
order by experiment, arm
