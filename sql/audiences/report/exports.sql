-- One row for each campaign and platform. Reads exports.
select
    campaign,
    platform,
    file,
    people,
    minimum,
    large_enough,
    nullif(to_remove, 0) as to_remove,
    coalesce(uploaded_version, 0) < version as is_due,
    case
        when file is null then 'Nobody is left in it'
        when not large_enough then format('Too short: {} needs {:,} people', platform, minimum)
        when is_due then 'Its upload is not confirmed'
    end as file_note
from exports
