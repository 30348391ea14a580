-- One row for each mark of each person in the table `people`. Reads contacts, and what person_ids.sql reads.
{% from "audiences/marks.jinja" import mark_of_id %}
with ids as ({% include "audiences/person_ids.sql" %})

select
    user_id,
    {{ mark_of_id("id") }} as mark
from ids
{% if has("contacts") %}
    union
    select
        ids.user_id,
        unnest(list_distinct([contacts.email_key, contacts.phone_key])) as mark
    from ids
    inner join contacts on ids.id = contacts.user_id
{% endif %}
