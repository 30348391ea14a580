-- The remembered opt-outs, with one for each address, number or handle of a contact who is marked as opted out.
-- It ends when the same record stops saying so, and outlives a record that is deleted. Reads remembered and contacts.
{% from "audiences/keys.jinja" import hint_of, salted %}
with earlier as (
    select * from remembered
    where source in ({{ listed | value }}, {{ deleted | value }})
),

details as (
    select
        user_id,
        opted_out,
        unnest([email_key, phone_key, handle_key]) as key
    from contacts
),

present as (
    select
        {{ salted("user_id || ' ' || key", salt | value) }} as entry,
        {{ hint_of("key") }} as hint,
        {{ salted("key", salt | value) }} as mark,
        bool_or(opted_out) as opted_out
    from details
    where key is not null and (opted_out or {{ hint_of("key") }} in (select earlier.hint from earlier))
    group by user_id, key
)

select * from remembered -- noqa: AM04
where entry not in (select earlier.entry from earlier)
union all by name
select * replace ({{ deleted | value }} as source) from earlier
where entry not in (select present.entry from present)
union all by name
select
    entry,
    hint,
    mark,
    {{ listed | value }} as source
from present
where opted_out
