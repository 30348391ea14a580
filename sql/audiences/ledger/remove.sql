-- The rows to remove once the lists are new_rows, each with the version in which it last left. A hash that is still
-- listed is blanked, so that removing an old number does not name the member's address.
-- Reads ledger_remove, ledger_lists and new_rows.
with gone as (
    select
        campaign,
        platform,
        hash_1,
        hash_2,
        since
    from ledger_remove
    union all
    select
        campaign,
        platform,
        hash_1,
        hash_2,
        {{ version | value }} as since
    from ledger_lists
    anti join new_rows using (campaign, platform, hash_1, hash_2)  -- noqa: ST07
),

blanked as (
    select
        {% for hash in ("hash_1", "hash_2") %}
            if(
                exists (
                    select 1 from new_rows
                    where
                        new_rows.campaign = gone.campaign and new_rows.platform = gone.platform
                        and new_rows.{{ hash }} = gone.{{ hash }}
                ),
                '', gone.{{ hash }}
            ) as {{ hash }},
        {% endfor %}
        gone.campaign,
        gone.platform,
        gone.since
    from gone
)

select
    campaign,
    platform,
    hash_1,
    hash_2,
    max(since) as since
from blanked
where hash_1 != '' or hash_2 != ''
group by campaign, platform, hash_1, hash_2
