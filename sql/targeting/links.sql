-- One row for each pair of linked users, the lower key first. Self-loops and unknown users drop out.
-- Reads edge_keys (the result of edge_keys.sql).
select distinct
    least(source_key, target_key) as user_key,
    greatest(source_key, target_key) as friend_key
from edge_keys
where source_key != target_key
order by user_key, friend_key
