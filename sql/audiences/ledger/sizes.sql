-- One row for each campaign and platform with people to list or to remove. Reads ledger_lists and ledger_remove.
with both_files as (
    select
        campaign,
        platform,
        token
    from ledger_lists
    union all
    select
        campaign,
        platform,
        null as token
    from ledger_remove
)

select
    campaign,
    platform,
    count(distinct token) as people,
    count(*) - count(token) as to_remove
from both_files
group by campaign, platform
