-- One row for each user. Keys follow the order of the ids, so that a tie broken by key is broken by id.
-- Reads the query `posts` (user_id, line, text, origin, page_problems).
with posts as not materialized (
    select * from ({{ posts }})
),

users as (
    select
        user_id,
        count(*) as post_count,
        cast(row_number() over (order by user_id) - 1 as integer) as user_key
    from posts
    group by user_id
)

-- Joining texts in order is slow, so only those who have several posts go through it.
select
    users.user_key,
    users.user_id,
    coalesce(posts.text, '') as text,
    posts.origin,
    posts.page_problems
from posts
inner join users on posts.user_id = users.user_id
where users.post_count = 1
union all
select
    users.user_key,
    users.user_id,
    coalesce(string_agg(posts.text, ' ' order by posts.line, posts.origin), '') as text,
    max(posts.origin) as origin,
    string_agg(posts.page_problems, '; ' order by posts.line) as page_problems
from posts
inner join users on posts.user_id = users.user_id
where users.post_count > 1
group by users.user_key, users.user_id
