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

-- Left to itself, DuckDB would aggregate these rows both before and after a join.
followed as materialized (
    select
        member_ids.user_id,
        harmless.level,
        harmless.interest,
        followers.followers
    from follows
    inner join member_ids on follows.user_id = member_ids.id
    inner join harmless on follows.item = harmless.item
    inner join followers on follows.item = followers.item
),

counted as (
    select
        user_id,
        level,
        interest,
        count(*) as items,
        cast(sum(followers) as bigint) as popularity
    from followed
    group by user_id, level, interest
),

by_level as (
    select
        user_id,
        level,
        min_by(interest, (-items, -popularity, interest), 3) as interests
    from counted
    group by user_id, level
)

select
    user_id,
    arg_max(interests, level) as interests
from by_level
group by user_id
