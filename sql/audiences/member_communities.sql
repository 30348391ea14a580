-- One row for each member whose community is known and is not sensitive.
-- Reads member_ids, user_communities and sensitive_topics.
select
    member_ids.user_id,
    min_by(user_communities.community, (-user_communities.probability, user_communities.community)) as community
from user_communities
inner join member_ids on user_communities.user_id = member_ids.id
where
    user_communities.rank = 1
    and user_communities.community not in (
        select topics.name from sensitive_topics as topics
        where topics.kind = 'community'
    )
group by member_ids.user_id
