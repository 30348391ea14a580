-- One row for each person, with the first reason that bars them. A fault is a reason's place in their order.
-- Reads known_ids, all_ids, contacts, persons, erased_links, opt_out_matches, order_lines and any abnormal_users.
with people as (
    select
        known_ids.user_id,
        min(case
            when contacts.erased then {{ fault.erased }}
            when contacts.opted_out then {{ fault.opted_out }}
            when not contacts.consent then {{ fault.no_consent }}
            when contacts.age_from < {{ minimum_age | value }} then {{ fault.minor }}
            when contacts.unclear_age then {{ fault.unclear_age }}
            when contacts.in_unreadable_row then {{ fault.unreadable_row }}
        end) as fault,
        coalesce(bool_or(contacts.reachable), not {{ has_contacts | value }}) as reachable,
        min(contacts.age_from) as age_from,
        max(contacts.age_to) as age_to,
        bool_or(contacts.gender = 'female') as is_female,
        bool_or(contacts.gender = 'male') as is_male
    from known_ids
    left join contacts on known_ids.id = contacts.user_id
    group by known_ids.user_id
),

refusals as (
    select distinct
        user_id,
        email_key
    from order_lines
    where refuses_marketing
),

own_faults as (
    select
        user_id,
        fault
    from people
    where fault is not null
    union all
    select
        user_id,
        {{ fault.opted_out }} as fault
    from opt_out_matches
    union all
    select
        user_id,
        {{ fault.erased }} as fault
    from all_ids
    where id in (select erased_links.user_id from erased_links)
    union all
    select
        user_id,
        {{ fault.no_consent }} as fault
    from all_ids
    where
        id in (select refusals.user_id from refusals)
        or id in (
            select contacts.user_id from contacts
            where contacts.email_key in (select refusals.email_key from refusals)
        )
),

-- A platform sees only the hash, so a duplicate record must not upload what its twin may not.
faults as (
    select
        coalesce(persons.person, own_faults.user_id) as person,
        min(own_faults.fault) as fault
    from own_faults
    left join persons on own_faults.user_id = persons.user_id
    group by coalesce(persons.person, own_faults.user_id)
)

select
    people.user_id,
    list_extract([{{ fault | list | value }}], case
        when faults.fault is not null then faults.fault
        {% if has_logs %}
            when people.user_id in (
                select all_ids.user_id from all_ids
                where all_ids.id in (select abnormal_users.user_id from abnormal_users)
            ) then {{ fault.abnormal }}
        {% endif %}
        when not people.reachable then {{ fault.no_contact }}
    end) as barred_because,
    people.age_from,
    people.age_to,
    case when people.is_female != people.is_male then if(people.is_female, 'female', 'male') end as gender
from people
left join persons on people.user_id = persons.user_id
left join faults on coalesce(persons.person, people.user_id) = faults.person
order by people.user_id
