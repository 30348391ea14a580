-- One row for each opt-out and each person whom it names. Reads `opt_outs`, contacts, all_ids and order_lines.
{% from "audiences/keys.jinja" import hint_of, id_key, loose_id_key, salted %}
{% set salt = salt | value %}
with contact_keys as (
    select
        user_id,
        unnest(keys) as key
    from contacts
    -- Someone may opt out by the address that they ordered with.
    union all
    select distinct
        user_id,
        email_key as key
    from order_lines
    where email_key is not null
),

likely_keys as materialized (
    select * from contact_keys
    where {{ hint_of("key") }} in (select hints.hint from {{ opt_outs | name }} as hints)
),

-- An address names only an id with an @, so where the opt-outs give no other ids, the rest need no hashing.
likely_ids as materialized (
    select * from all_ids
    where
        case
            when contains(id, '@') or (select count(shapes.id_shape) > 0 from {{ opt_outs | name }} as shapes)
                then {{ hint_of(loose_id_key("id")) }}
        end in (select hints.hint from {{ opt_outs | name }} as hints where hints.exact_mark is not null)
),

by_detail as (
    select
        opt_outs.entry,
        likely_keys.user_id as id
    from likely_keys
    inner join {{ opt_outs | name }} as opt_outs on {{ salted("likely_keys.key", salt) }} = opt_outs.mark
),

by_id as (
    select
        opt_outs.entry,
        opt_outs.mark,
        likely_ids.user_id,
        likely_ids.is_listed,
        {{ salted(id_key("likely_ids.id"), salt) }} = opt_outs.exact_mark as is_exact
    from likely_ids
    inner join {{ opt_outs | name }} as opt_outs
        on {{ salted(loose_id_key("likely_ids.id"), salt) }} = opt_outs.mark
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
