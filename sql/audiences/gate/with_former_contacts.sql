-- The contacts, and one row for each who has since been deleted, by which an opt-out's address still finds their id.
-- Reads contacts and known_contacts.
select * from contacts -- noqa: AM04
union all by name
select
    user_id,
    email_key,
    phone_key,
    list_distinct([email_key, phone_key]) as keys
from known_contacts
where user_id not in (select contacts.user_id from contacts)
