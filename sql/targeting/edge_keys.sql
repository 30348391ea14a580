-- One row for each edge as it was read. A key is NULL where the user has no profile.
-- Reads edges (source, target) and profiles.
select
    sources.user_key as source_key,
    targets.user_key as target_key
from edges
left join profiles as sources on edges.source = sources.user_id
left join profiles as targets on edges.target = targets.user_id
