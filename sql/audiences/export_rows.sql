-- One row for each row of each campaign's list for each platform. Reads audiences and person_records.
with details as (
    select
        person_records.*,
        audiences.campaign,
        audiences.holdout
    from audiences
    inner join person_records on audiences.user_id = person_records.user_id
),

rows_of_both_arms as (
    {% for platform in platforms %}
        select
            campaign,
            {{ platform.name | value }} as platform,
            token,
            holdout,
            coalesce({{ platform.hashes[0] | name }}, '') as hash_1,
            coalesce({{ platform.hashes[1] | name if platform.hashes[1:] else "null" }}, cast('' as blob)) as hash_2
        from details
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

held_out as (
    select * from rows_of_both_arms
    where holdout
)

select distinct
    shown.campaign,
    shown.platform,
    shown.token,
    shown.hash_1,
    shown.hash_2
from rows_of_both_arms as shown
-- Two people may give the same handle.
anti join held_out using (campaign, platform, hash_1, hash_2)  -- noqa: ST07
where not shown.holdout and (shown.hash_1 != '' or shown.hash_2 != '')
