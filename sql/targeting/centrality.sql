-- One row for each user: their affinity and their friends' mean affinity, for each campaign. Reads links and affinity.
with friendships as (
    select
        user_key,
        friend_key
    from links
    union all
    select
        friend_key as user_key,
        user_key as friend_key
    from links
),

means as (
    select
        {% for campaign in campaigns %}
            avg(affinity.affinity_{{ loop.index }}) as centrality_{{ loop.index }},
        {% endfor %}
        friendships.user_key
    from friendships
    inner join affinity on friendships.friend_key = affinity.user_key
    group by friendships.user_key
)

select
    {% for campaign in campaigns %}
        affinity.affinity_{{ loop.index }},
        round(coalesce(means.centrality_{{ loop.index }}, 0), 12) as centrality_{{ loop.index }},
    {% endfor %}
    affinity.user_key
from affinity
left join means on affinity.user_key = means.user_key
