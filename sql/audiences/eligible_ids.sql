-- One row for each id of each person who may be advertised to. Records that share an address or a number have one
-- `place` between them, and none if any is barred. Reads eligibility, persons, identities and customers.
with
{% if has("persons") %}
    barred as (
        select persons.person
        from persons
        inner join eligibility on persons.user_id = eligibility.user_id
        where eligibility.barred_because is not null
    ),
{% endif %}

{% if has("customers") %}
    buyers as (
        select
            user_id,
            row_number() over (order by user_id) - 1 as user_key
        from customers
    ),
{% endif %}

people as (
    select
        eligibility.user_id,
        {% if has("persons") %}
            coalesce(persons.person, eligibility.user_id) as place,
            persons.person is not null as has_twins
        {% else %}
            eligibility.user_id as place,
            false as has_twins
        {% endif %}
    from eligibility
    {% if has("persons") %}
        left join persons on eligibility.user_id = persons.user_id
        anti join barred on persons.person = barred.person
    {% endif %}
    where eligibility.barred_because is null
),

ids as (
    select
        user_id,
        user_id as person,
        place,
        has_twins as is_shared
    from people
    {% if has("identities") %}
        union all
        select
            identities.alias as user_id,
            identities.user_id as person,
            people.place,
            true as is_shared
        from identities
        inner join people on identities.user_id = people.user_id
        where not identities.shared
    {% endif %}
),

numbered as materialized (
    select
        *,
        row_number() over (order by user_id, person) - 1 as id_key
    from ids
),

-- Most people have one id, which is its own place.
shared_places as (
    select
        place,
        min(id_key) as id_key
    from numbered
    where
        place in (
            select others.place from numbered as others
            where others.is_shared
        )
    group by place
)

select
    numbered.id_key,
    numbered.user_id,
    numbered.person,
    {% if has("customers") %}
        coalesce(buyers.user_key, -1) as user_key,
    {% else %}
        -1 as user_key,
    {% endif %}
    coalesce(shared_places.id_key, numbered.id_key) as place
from numbered
left join shared_places on numbered.place = shared_places.place
{% if has("customers") %}
    left join buyers on numbered.user_id = buyers.user_id
{% endif %}
order by numbered.id_key
