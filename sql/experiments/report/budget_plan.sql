-- One row for each campaign or ad, the largest amount first. Reads budget_plan.
select
    amount,
    usual_spend,
    reason,
    expected_low,
    expected_high,
    concat_ws(': ', campaign, variant) as name,
    if(count(*) over (partition by campaign, variant) > 1, test, null) as name_note,
    if(amount > 0, expected_results, null) as expected,
    if(amount > 0, result_type || 's', null) as expected_note,
    case basis
        when 'measured lift' then 'Rests on a measured effect.'
        when 'reported results' then 'Rests on what the platform reports.'
        when 'predicted clicks' then 'Rests on predicted clicks.'
    end as reason_note
from budget_plan
order by amount desc, name asc, test asc
