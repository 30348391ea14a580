-- One row for each campaign that has a brief. Seeds without a profile drop out.
-- Reads profiles, and the queries `texts` (campaign, text, words, page_problems) and `seeds` (campaign, user_id).
with seed_keys as (
    select
        seeds.campaign,
        list(distinct profiles.user_key order by profiles.user_key) as seed_keys
    from ({{ seeds }}) as seeds
    inner join profiles on seeds.user_id = profiles.user_id
    group by seeds.campaign
)

select
    brief_texts.campaign,
    brief_texts.text,
    brief_texts.words,
    brief_texts.page_problems,
    coalesce(seed_keys.seed_keys, []) as seed_keys
from ({{ texts }}) as brief_texts
left join seed_keys on brief_texts.campaign = seed_keys.campaign
order by brief_texts.campaign
