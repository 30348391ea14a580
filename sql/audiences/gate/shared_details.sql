-- One row for each two people who have an address, number or handle in common. Reads contacts and owners.
-- A number with no country is the same as any number with those national digits, so `keys` are searched too.
with records as not materialized (
    select
        contacts.keys,
        [contacts.email_key, contacts.phone_key, contacts.handle_key] as own_keys,
        coalesce(owners.user_id, contacts.user_id) as user_id
    from contacts
    left join owners on contacts.user_id = owners.alias
),

held as not materialized (
    select
        user_id,
        unnest(keys) as key
    from records
),

repeated as (
    select key from held
    group by key
    having count(*) > 1
),

owned as (
    select
        key,
        min(user_id) as user_id
    from (
        select
            user_id,
            unnest(own_keys) as key
        from records
    ) as details
    where key in (select repeated.key from repeated)
    group by key
)

select distinct
    held.user_id,
    owned.user_id as other
from held
inner join owned on held.key = owned.key
where held.user_id != owned.user_id
