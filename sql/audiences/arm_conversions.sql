-- One row for each campaign with a confirmed upload. Reads uploaded_members and converters.
with members as (
    select
        uploaded_members.campaign,
        uploaded_members.holdout,
        uploaded_members.uploaded_at,
        uploaded_members.uploaded_version,
        count(converters.line) filter (
            where not {{ dated | value }}
            or converters.time >= uploaded_members.uploaded_at
            -- A date with no hour, on the day of the upload.
            or converters.time = date_trunc('day', uploaded_members.uploaded_at)
        ) > 0 as converted
    from uploaded_members
    left join converters on uploaded_members.user_id = converters.user_id
    group by
        uploaded_members.campaign, uploaded_members.token, uploaded_members.holdout,
        uploaded_members.uploaded_at, uploaded_members.uploaded_version
)

select
    campaign,
    count(*) filter (where not holdout) as shown,
    count(*) filter (where not holdout and converted) as shown_converted,
    count(*) filter (where holdout) as held_out,
    count(*) filter (where holdout and converted) as held_out_converted,
    min(uploaded_version) as first_version,
    max(uploaded_version) as last_version,
    min(uploaded_at) as uploaded_at
from members
group by campaign
