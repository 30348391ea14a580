-- One row for each id of each person who may be advertised to. Records that share an address or a number have one
-- `place` between them, and none if any is barred. Reads eligibility, persons, identities and customers.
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
    {% if has("persons") %}
        qualify not bool_or(is_out) over (partition by place)
    {% else %}
        where not is_out
    {% endif %}
),

ids as (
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
),

numbered as (
    select
        *,
        row_number() over (order by user_id, person) - 1 as id_key
    from ids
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
    {% if has("persons") or has("identities") %}
        min(numbered.id_key) over (partition by numbered.place) as place
    {% else %}
        numbered.id_key as place
    {% endif %}
from numbered
{% if has("customers") %}
    left join (
        select
            user_id,
            row_number() over (order by user_id) - 1 as user_key
        from customers
    ) as buyers on numbered.user_id = buyers.user_id
{% endif %}
order by numbered.id_key
