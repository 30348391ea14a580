-- One row for each campaign and user. Reads the stored relevance and profiles.
with scored as (
    select
        campaign,
        unnest(range(len(scores))) as user_key,
        unnest(scores) as relevance
    from stored
)

select
    scored.campaign,
    profiles.user_id,
    scored.relevance
from scored
inner join profiles on scored.user_key = profiles.user_key
