-- One row for each id or alias of the people who are barred, and one for each exported key that an opt-out names.
-- Reads eligibility, all_ids, contacts, opt_outs and ledger_keys. An alias that an eligible person shares is left out.
{% from "audiences/keys.jinja" import salted %}
with barred_ids as (
    select all_ids.id
    from all_ids
    left join eligibility on all_ids.user_id = eligibility.user_id
    group by all_ids.id
    having bool_and(coalesce(eligibility.barred_because, 'no_contact') != 'no_contact')
)

select
    id as user_id,
    null as detail
from barred_ids
union all
select
    null as user_id,
    unnest([email_key, phone_key]) as detail
from contacts
where contacts.user_id in (select barred_ids.id from barred_ids)
union all
select
    null as user_id,
    key as detail
from ledger_keys
where {{ salted("key", salt | value) }} in (select opt_outs.mark from opt_outs)
