-- One row for each opt-out and each person whom it names. Reads `opt_outs`, contacts and all_ids.
{% from "audiences/keys.jinja" import id_key, loose_id_key, salted %}
{% set salt = salt | value %}
with contact_keys as (
    select
        user_id,
        unnest(keys) as key
    from contacts
),

by_detail as (
    select
        opt_outs.entry,
        contact_keys.user_id as id
    from contact_keys
    inner join {{ opt_outs | name }} as opt_outs on {{ salted("contact_keys.key", salt) }} = opt_outs.mark
),

by_id as (
    select
        opt_outs.entry,
        opt_outs.mark,
        all_ids.user_id,
        all_ids.is_listed,
        {{ salted(id_key("all_ids.id"), salt) }} = opt_outs.exact_mark as is_exact
    from all_ids
    inner join {{ opt_outs | name }} as opt_outs on {{ salted(loose_id_key("all_ids.id"), salt) }} = opt_outs.mark
)

select
    by_detail.entry,
    all_ids.user_id
from all_ids
inner join by_detail on all_ids.id = by_detail.id
union
-- An id that nobody has may have been typed in other letters, or lost its zeros in a spreadsheet. The contacts and
-- identities are judged apart, so that the removal lists, which see only those, agree with the gate.
select
    entry,
    user_id
from by_id
qualify is_exact or not bool_or(is_exact) over (partition by entry, mark, is_listed)
