-- One row for each arm of each experiment, with both metrics side by side and what to do about it.
-- Reads experiment_results.
with sales as (
    select * from experiment_results
    where metric = 'conversion'
),

takings as (
    select * from experiment_results
    where metric = 'revenue'
),

judged as (
    select
        sales.status,
        sales.cost,
        sales.added as buyers,
        sales.added_low as buyers_low,
        sales.added_high as buyers_high,
        takings.added as revenue,
        takings.added_low as revenue_low,
        takings.added_high as revenue_high,
        sales.cost_per_added_buyer_low as cost_per_buyer_low,
        sales.cost_per_added_buyer_high as cost_per_buyer_high,
        takings.return_on_spend as payback,
        takings.return_on_spend_low as payback_low,
        takings.return_on_spend_high as payback_high,
        sales.note as finding_note,
        if(sales.arm = 'shown', sales.experiment, sales.experiment || ': ' || sales.arm) as name,
        if(sales.status = 'running', 'Still running', null) as name_note,
        -- Without a clear lift, the cost of a buyer has no upper bound.
        if(sales.verdict = 'better', sales.cost_per_added_buyer, null) as cost_per_buyer,
        case
            when sales.note is not null then ['doubt', 'The groups may not be comparable']
            when takings.verdict = 'worse' then ['stop', 'Lowered revenue']
            when sales.verdict = 'worse' and takings.verdict = 'better' then ['doubt', 'Fewer buyers, more revenue']
            when sales.verdict = 'worse' then ['stop', 'Lost buyers']
            when takings.return_on_spend_high < 1 then ['stop', 'Cost more than it brought in']
            when takings.verdict = 'better' and takings.return_on_spend_low > 1 then ['scale', 'Paid for itself']
            when 'better' in (sales.verdict, takings.verdict) and takings.return_on_spend is not null
                then [if(sales.status = 'final', 'doubt', 'wait'), 'Raised sales, but may not cover its cost']
            when sales.verdict = 'better' then ['scale', 'Won buyers']
            when takings.verdict = 'better' then ['scale', 'Raised revenue']
            when sales.status = 'final' then ['none', 'No clear effect']
            else ['wait', 'No clear effect yet']
        end as judgement
    from sales
    left join takings on sales.experiment = takings.experiment and sales.arm = takings.arm
)

select
    * exclude (judgement),
    judgement[1] as advice,
    judgement[2] as finding,
    case judgement[1] when 'scale' then 'better' when 'stop' then 'worse' else '' end as finding_class
from judged
order by name
