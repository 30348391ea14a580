-- One row for each member who follows something that is not sensitive: their top categories, or else top items.
-- A person's account is no interest. Reads member_ids, follows, item_interests and sensitive_topics.
with sensitive as (
    select name from sensitive_topics
    where kind = 'interest'
),

harmless as (
    select
        item,
        level,
        interest
    from item_interests
    where level <= 1 and not personal and item not in (select sensitive.name from sensitive)
),

followers as (
    select
        item,
        count(*) as followers
    from follows
    group by item
),

counted as (
    select
        member_ids.user_id,
        harmless.level,
        harmless.interest,
        count(*) as items,
        sum(followers.followers) as popularity
    from follows
    inner join member_ids on follows.user_id = member_ids.id
    inner join harmless on follows.item = harmless.item
    inner join followers on follows.item = followers.item
    group by member_ids.user_id, harmless.level, harmless.interest
    qualify harmless.level = max(harmless.level) over (partition by member_ids.user_id)
)

select
    user_id,
    min_by(interest, (-items, -popularity, interest), 3) as interests
from counted
group by user_id
