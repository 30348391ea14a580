-- One row for each key by which an opt-out could name a member who is shown ads.
-- Reads audiences, contacts, persons and identities.
{% from "audiences/marks.jinja" import mark_of_id %}
{% set people = "audiences" %}
with ids as ({% include "audiences/person_ids.sql" %})

select distinct
    {{ mark_of_id("ids.user_id") }} as token,
    unnest(contacts.keys) as key
from ids
inner join contacts on ids.id = contacts.user_id
where ids.user_id in (select audiences.user_id from audiences where not audiences.holdout)
