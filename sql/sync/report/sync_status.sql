-- One row for each list, those in trouble first.
select
    campaign,
    platform,
    state,
    synced_at,
    people,
    added,
    removed,
    match_rate,
    note
from sync_status
order by state in ('synced', 'processing'), campaign, platform
