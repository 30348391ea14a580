-- One row per abnormal user: a suspect who also clicks too readily or too fast for a person.
with clock as (
    -- Some logs give only the hour, and then every click seems to come in a burst. In India that hour is half past.
    select max(minute) > min(minute) as has_minutes from impressions
),

measured as (
    select
        suspects.user_id,
        suspects.impressions,
        suspects.clicks,
        suspects.clicking_minutes,
        clock.has_minutes,
        suspects.impressions > {{ shared_impressions | value }} as is_shared,
        -- The lower end of Wilson's interval, at two standard errors.
        (suspects.clicks + 2 - 2 * sqrt(suspects.clicks * (1 - suspects.clicks / suspects.impressions) + 1))
        / (suspects.impressions + 4) as least_rate
    from suspects
    cross join clock
    where not regexp_matches(lower(suspects.user_id), {{ placeholders | value }})
),

judged as (
    select
        user_id,
        impressions,
        clicks,
        case
            when least_rate > case when is_shared then {{ shared_rate | value }} else {{ rate | value }} end
                then concat(' in ', impressions, ' impressions, against an ordinary rate of ', {{ ordinary | value }})
            when
                has_minutes and not is_shared
                and clicks >= clicking_minutes * {{ burst_clicks | value }}
                and clicking_minutes <= {{ burst_minutes | value }}
                then concat(' in bursts, ', cast(floor(clicks / clicking_minutes) as bigint), ' or more a minute')
        end as evidence
    from measured
)

select
    {{ day | value }} as day,
    user_id,
    concat(clicks, ' clicks (the cut is ', {{ cut | value }}, ')', evidence) as reason,
    impressions,
    clicks
from judged
where evidence is not null
order by user_id
