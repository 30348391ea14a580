-- One row for each campaign or ad, the largest amount first.
select
    concat_ws(': ', campaign, variant) as name,
    amount,
    case
        when amount > 0 then format(
            '{:,.0f} ({:,.0f} to {:,.0f}) × {}', expected_results, expected_low, expected_high, result_type
        )
    end as expected,
    basis,
    reason
from budget_plan
order by amount desc, name asc
