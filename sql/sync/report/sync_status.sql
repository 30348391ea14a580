-- One row for each list, those in trouble first.
select
    campaign,
    platform,
    state,
    synced_at,
    people,
    added,
    removed,
    to_remove,
    rejected,
    match_rate,
    note
from sync_status
order by state = 'synced', state = 'processing', campaign, platform
