-- One row for each address and number of the people to erase. Reads known_contacts and traced.
select unnest([email_key, phone_key]) as key
from known_contacts
where user_id in (
    select traced.id from traced
    where not traced.kept
)
