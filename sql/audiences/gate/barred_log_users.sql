-- One row for each user of the logs whose id is, or looks like, an id or alias of someone barred.
-- Reads log_users, all_ids and eligibility. A shared device is barred if any of its people is.
{% from "audiences/keys.jinja" import loose %}
with barred_ids as (
    select {{ loose("all_ids.id") }} as id
    from all_ids
    inner join eligibility on all_ids.user_id = eligibility.user_id
    where eligibility.barred_because not in ('abnormal', 'no_contact')
)

select user_id
from log_users
where {{ loose("user_id") }} in (select barred_ids.id from barred_ids)
