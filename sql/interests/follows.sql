-- One row for each user and item followed. A user who follows nothing has one row, with no item.
-- Reads follows_read (user_id, item).
select distinct
    follows_read.user_id,
    follows_read.item
from follows_read
where
    follows_read.item is not null
    or follows_read.user_id not in (
        select active.user_id from follows_read as active
        where active.item is not null
    )
order by follows_read.user_id, follows_read.item
