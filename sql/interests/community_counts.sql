-- One row, from follows, known_members, and the user_communities that were just stored.
select
    (select count(distinct everyone.user_id) from ({% include "interests/all_follows.sql" %}) as everyone) as users,
    count(distinct user_id) as placed,
    count(distinct community) as communities,
    (select count(*) from known_members) as known,
    (select count(*) from known_members semi join follows on known_members.user_id = follows.user_id) as matched
from stored
