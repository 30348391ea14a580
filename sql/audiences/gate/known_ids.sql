-- One row for each id in the `sources`, with the person whose id it is. Reads owners too.
with ids as (
    select
        user_id,
        true as is_contact
    from contacts
    {% for source in sources %}
        union all
        select
            user_id,
            false as is_contact
        from {{ source | name }}
    {% endfor %}
),

distinct_ids as (
    select
        user_id as id,
        bool_or(is_contact) as is_contact
    from ids
    group by user_id
)

select
    distinct_ids.id,
    distinct_ids.is_contact,
    coalesce(owners.user_id, distinct_ids.id) as user_id
from distinct_ids
left join owners on distinct_ids.id = owners.alias
