-- One row for each id of each person in the table `people` (their own, their duplicate records' and all their aliases)
-- and each row that the contacts have for it, if any. Reads contacts, persons and identities.
{% from "audiences/marks.jinja" import mark_of_id %}
with records as (
    select distinct
        user_id,
        user_id as id
    from {{ people | name }}
    {% if has("persons") %}
        union
        select
            persons.user_id,
            twins.user_id as id
        from persons
        inner join persons as twins on persons.person = twins.person
        where persons.user_id in (select wanted.user_id from {{ people | name }} as wanted)
    {% endif %}
),

ids as (
    select
        user_id,
        id
    from records
    {% if has("identities") %}
        union all
        select
            records.user_id,
            identities.alias as id
        from records
        inner join identities on records.id = identities.user_id
        where not identities.shared
    {% endif %}
),

marked as materialized (
    select
        user_id,
        id,
        {{ mark_of_id("id") }} as id_mark
    from ids
)

select
    marked.user_id,
    marked.id_mark,
    {% if has("contacts") %}
        {% for column in ("email", "google_email", "phone", "google_phone", "handle", "keys") %}
            contacts.{{ column }},
        {% endfor %}
        contacts.email_key,
        contacts.phone_key,
    {% else %}
        cast(null as bigint) as email_key,
        cast(null as bigint) as phone_key,
    {% endif %}
    if(marked.id = marked.user_id, marked.id_mark, {{ mark_of_id("marked.user_id") }}) as token
from marked
{% if has("contacts") %}
    left join contacts on marked.id = contacts.user_id
{% endif %}
