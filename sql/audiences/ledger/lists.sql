-- The lists after an export, each row with the version since which it has been listed. Reads new_rows and ledger_lists.
with listed as (
    select
        campaign,
        platform,
        hash_1,
        hash_2,
        min(since) as since
    from ledger_lists
    group by campaign, platform, hash_1, hash_2
)

select
    new_rows.campaign,
    new_rows.platform,
    new_rows.token,
    new_rows.hash_1,
    new_rows.hash_2,
    coalesce(listed.since, {{ version | value }}) as since
from new_rows
left join listed using (campaign, platform, hash_1, hash_2)  -- noqa: ST07
