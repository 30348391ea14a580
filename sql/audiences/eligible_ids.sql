-- One row for each id of each person who may be advertised to. Records that share an address or a number have one
-- `place` between them, and none if any is barred. Reads eligibility, persons and identities.
with records as (
    select
        eligibility.user_id,
        {% if has("persons") %}
            coalesce(persons.person, eligibility.user_id) as place,
        {% else %}
            eligibility.user_id as place,
        {% endif %}
        eligibility.barred_because is not null as is_out
    from eligibility
    {% if has("persons") %}
        left join persons on eligibility.user_id = persons.user_id
    {% endif %}
),

people as (
    select
        user_id,
        place
    from records
    qualify not bool_or(is_out) over (partition by place)
)

select
    user_id,
    user_id as person,
    place
from people
{% if has("identities") %}
    union all
    select
        identities.alias as user_id,
        identities.user_id as person,
        people.place
    from identities
    inner join people on identities.user_id = people.user_id
    where not identities.shared
{% endif %}
