-- One row for each id or alias and each person who has it, so a shared device has several.
-- Reads known_ids, identities and order_lines.
select
    id,
    user_id,
    is_contact as is_listed
from known_ids
union all
select
    unnest([user_id, alias]) as id,
    user_id,
    true as is_listed
from identities
union all
select distinct
    account_id as id,
    user_id,
    true as is_listed
from order_lines
where account_id is not null
