-- One row per abnormal user: a heavy clicker who also clicks too readily or too fast for a person.
-- Reads impressions and heavy_clickers.
with clock as (
    -- Some logs give only the hour, and then every click seems to come in a burst. In India that hour is half past.
    select max(minute) > min(minute) as has_minutes from impressions
),

measured as (
    select
        heavy.user_id,
        heavy.impressions,
        heavy.clicks,
        heavy.clicking_minutes,
        clock.has_minutes,
        heavy.impressions > {{ shared_impressions | value }} as is_shared,
        -- The lower end of Wilson's interval, at two standard errors.
        (heavy.clicks + 2 - 2 * sqrt(heavy.clicks * (1 - heavy.clicks / heavy.impressions) + 1))
        / (heavy.impressions + 4) as least_rate
    from heavy_clickers as heavy
    cross join clock
    where not regexp_matches(lower(heavy.user_id), {{ placeholders | value }})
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
