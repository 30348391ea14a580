-- One row for each eligible id of the people with these ids, and of the records that count as the same person.
-- Reads eligible_ids.
select
    user_id,
    user_key
from eligible_ids
where place in (
    select named.place from eligible_ids as named
    where named.user_id in ({{ ids | value }})
)
