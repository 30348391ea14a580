-- One row for each arm of each experiment, with both metrics side by side and each figure with its interval.
with told as (
    select
        experiment,
        arm,
        status,
        metric,
        format('{:,.0f} ({:,.0f} to {:,.0f}): {}', added, added_low, added_high, verdict) as added,
        -- Without a clear lift, the cost of a buyer has no upper bound.
        format(
            '{:,.2f} ({:,.2f} to {:,.2f})', cost_per_added_buyer, cost_per_added_buyer_low, cost_per_added_buyer_high
        ) as buyer_cost,
        format('{:.2f} ({:.2f} to {:.2f})', return_on_spend, return_on_spend_low, return_on_spend_high) as payback
    from experiment_results
)

select
    experiment,
    arm,
    any_value(status) as status,
    any_value(added) filter (where metric = 'conversion') as added_buyers,
    any_value(added) filter (where metric = 'revenue') as added_revenue,
    any_value(buyer_cost) as cost_per_added_buyer,
    any_value(payback) as return_on_spend
from told
group by experiment, arm
order by experiment, arm
