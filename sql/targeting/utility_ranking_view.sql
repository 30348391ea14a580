-- One row for each campaign and user. Reads the stored ranking and profiles.
select
    stored.campaign,
    stored.rank,
    profiles.user_id,
    stored.affinity,
    stored.centrality,
    stored.utility
from stored
inner join profiles on stored.user_key = profiles.user_key
