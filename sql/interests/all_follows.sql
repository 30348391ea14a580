-- One row for each follow, and one with no item for each known member, who may follow nothing.
-- Reads follows and known_members.
select
    user_id,
    item
from follows
union all
select
    user_id,
    null as item
from known_members
