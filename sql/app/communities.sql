-- One row for each community that is not sensitive. Reads user_communities and sensitive_topics.
select distinct community
from user_communities
where community not in (select sensitive_topics.name from sensitive_topics)
order by community
limit {{ most | value }}
