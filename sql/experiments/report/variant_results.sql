-- One row for each variant and kind of result. Tests with something to act on come first, and in each test its winner.
-- Reads variant_results.
with placed as (
    select
        *,
        -- It beat the control, but may not beat the ads that have replaced it.
        action = 'leave off' and if(spend > 0, cost_verdict, verdict) = 'better' as won_earlier,
        bool_or(action not in ('keep testing', 'leave off')) over same_test as has_advice,
        bool_or(action in ('scale', 'run again')) over same_test as has_winner,
        count(*) filter (where action = 'keep testing' and impressions > 0) over same_test as contenders,
        sum(impressions) over same_test as test_impressions,
        row_number() over (
            same_test order by
                action in ('scale', 'run again') desc, action in ('pause', 'leave off') asc,
                chance_cheapest desc, rate desc, variant asc, ad_id asc
        ) as place
    from variant_results
    window same_test as (partition by test, result_type, counted_by, currency)
),

ordered as (
    select
        *,
        action not in ('keep testing', 'leave off') or (has_advice and (place = 1 or verdict = 'control')) as matters,
        row_number() over (
            order by
                has_winner desc, has_advice desc, test_impressions desc,
                test asc, result_type asc, counted_by asc, currency asc, place asc
        ) as position
    from placed
)

select
    test,
    variant,
    level,
    result_type,
    impressions,
    results,
    spend,
    cost_per_result,
    action,
    reason,
    caveat,
    place,
    rate,
    reason as advice_note,
    nullif(currency, 'unknown') as currency,
    coalesce(sum(spend) over (partition by currency), 0) as currency_spend,
    count(distinct test) over () as tests,
    concat_ws(', ', 'Test: ' || test, nullif(counted_by, '')) as heading,
    if(verdict = 'control' and (has_advice or contenders > 1), 'The control', null) as variant_note,
    case cost_verdict when 'better' then 'below the control' when 'worse' then 'above the control' end
        as cost_per_result_note,
    case
        when won_earlier then 'Worth another try'
        when action = 'scale' then 'Spend more'
        when action = 'pause' then 'Stop'
        else upper(action[1]) || action[2:]
    end as advice,
    case when action in ('scale', 'run again') then 'better' when action = 'pause' then 'worse' else '' end
        as advice_class,
    not has_winner and contenders > 1 as is_undecided,
    -- Every winner is listed. So are the others that matter, unless there are more than anyone would read.
    action in ('scale', 'run again') or won_earlier or position <= 40
    or (matters and count(*) filter (where matters) over (order by position) <= 500) as is_listed
from ordered
order by position
