-- One row for each key by which an opt-out could name a member who is shown ads.
-- Reads audiences, contacts, persons and identities.
{% from "audiences/marks.jinja" import mark_of_id %}
{% set people = "audiences" %}
with ids as ({% include "audiences/person_ids.sql" %}),

shown as materialized (
    select
        id,
        {{ mark_of_id("user_id") }} as token
    from ids
    where user_id in (select audiences.user_id from audiences where not audiences.holdout)
)

select distinct
    shown.token,
    unnest(contacts.keys) as key
from shown
inner join contacts on shown.id = contacts.user_id
