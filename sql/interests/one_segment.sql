-- One row for each user who follows an authoritative item: with a single segment there is nothing to discover.
-- Reads follows and item_interests.
select distinct
    follows.user_id,
    'Segment 1' as community,
    1 as probability,
    1 as rank,
    'segment' as basis
from follows
semi join item_interests on follows.item = item_interests.item
order by follows.user_id
