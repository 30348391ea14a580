-- One row for each id of the people who are named. `kept` marks an alias that someone else still uses.
-- Reads named, owners and identities.
with people as (
    select coalesce(owners.user_id, named.id) as user_id
    from named
    left join owners on named.id = owners.alias
),

leaving as (
    select user_id from people
    union
    select user_id from identities
    where {{ user_is_erased }}
)

select
    user_id as id,
    true as is_person,
    false as kept
from people
union
select
    alias as id,
    false as is_person,
    not bool_and(user_id in (select leaving.user_id from leaving)) as kept
from identities
group by alias
having bool_or(user_id in (select people.user_id from people))
