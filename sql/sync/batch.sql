-- One row for each member of a batch, as the platforms' clients take it. Reads outgoing.
select
    lower(hex(email)) as email,
    lower(hex(phone)) as phone,
    lower(hex(first_name)) as first_name,
    lower(hex(last_name)) as last_name,
    postcode,
    country,
    value,
    consent
from outgoing
where batch = {{ batch | value }}
order by email, phone
