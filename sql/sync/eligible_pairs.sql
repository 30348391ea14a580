-- One row for each row that an eligible person could have in a list. Reads contacts, all_ids and eligibility.
{% import "sync/keys.jinja" as keys %}
with details as (
    select
        coalesce(contacts.{{ platform.hashes[0] | name }}, '') as email,
        coalesce(contacts.{{ platform.hashes[1] | name }}, '') as phone,
        eligibility.barred_because
    from contacts
    inner join all_ids on contacts.user_id = all_ids.id
    inner join eligibility on all_ids.user_id = eligibility.user_id
)

select {{ keys.pair() }} as pair
from details
group by pair
having count(barred_because) = 0
