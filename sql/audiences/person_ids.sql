-- One row for each id of each person in the table `people`: their own, their duplicate records' and all their aliases.
-- Reads persons and identities.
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
)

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
