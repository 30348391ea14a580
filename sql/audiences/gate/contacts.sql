-- One row for each contact record, and one more for each further address or number that it has, in no order.
-- Reads contact_details, placeholders, unreadable_pieces and unreadable_details.
-- A detail has no hashes if it is only matched, and no key either if it is a placeholder or an erased person's.
{% from "audiences/keys.jinja" import id_key %}
{% set kinds = ("email", "handle", "phone") %}
{% macro names_erased(key) %}{{ is_erased((erased_prefix | value) ~ " || " ~ key) }}{% endmacro %}
with details as not materialized (
    select
        {% for kind in kinds %}
            {{ kind }}_key not in (select placeholders.key from placeholders) or {{ kind }}_key is null
                as {{ kind }}_is_real,
        {% endfor %}
        *
    from contact_details
),

erased_lines as (
    select line from details
    where
        (phone_is_real and {{ names_erased("other_phone_key") }})
        {% for kind in kinds %}
            or ({{ kind }}_is_real and {{ names_erased(kind ~ "_key") }})
        {% endfor %}
),

{% if has_unreadable_rows %}
    unreadable_keys as (
        select unnest(sought) as key from unreadable_details
        where coalesce(email_key, phone_key) not in (select placeholders.key from placeholders)
        union
        select {{ id_key("piece") }} as key from unreadable_pieces
        where may_be_id
    ),

    suspect_lines as (
        select held.line
        from (
            select
                line,
                unnest(keys) as key
            from contact_details
        ) as held
        inner join unreadable_keys on held.key = unreadable_keys.key
    ),
{% endif %}

-- A guest is known by their first detail: a real one before a placeholder, and then in the order of the kinds.
named as not materialized (
    select
        *,
        case
            when user_id is not null then null
            {% for test in ("", "not") %}
                {% for kind in kinds %}
                    when {{ kind }}_key is not null and {{ test }} {{ kind }}_is_real
                        then {{ loop.index0 + (3 if test else 0) }}
                {% endfor %}
            {% endfor %}
        end as guest_rank,
        case guest_rank % 3
            {% for kind in kinds %}
                when {{ loop.index0 }} then '{{ kind }}-' || lower(lpad(hex({{ kind }}_key), 16, '0'))
            {% endfor %}
        end as guest_id
    from details
),

guests_with_several_slots as (
    select
        line,
        arg_min(address, slot) as address,
        arg_min(guest_id, (guest_rank, slot)) as guest_id
    from named
    where
        user_id is null and line in (
            select later.line from contact_details as later
            where later.slot > 0 and later.user_id is null
        )
    group by line
),

records as (
    select
        named.*,
        named.user_id is null as is_guest,
        if(named.postcode is null, null, unhex(sha256(named.first_name) || sha256(named.last_name))) as name_hashes,
        coalesce(guests.address, named.address) as first_address,
        coalesce(
            {% if has_ids %}
                named.user_id,
            {% else %}
                if(lower(named.typed_email) = first_address, named.typed_email, first_address),
            {% endif %}
            guests.guest_id, named.guest_id
        ) as contact_id,
        named.line in (select erased_lines.line from erased_lines) as erased
    from named
    left join guests_with_several_slots as guests on named.line = guests.line
)

select
    contact_id as user_id,
    {% for hash in ("email", "google_email", "phone", "google_phone", "handle") %}
        {% set kind = hash.removeprefix("google_") %}
        if({{ kind }}_is_real and not erased{{ " and allows_phone" if kind == "phone" }}, {{ hash }}, null)
            as {{ hash }},
    {% endfor %}
    {% for kind in kinds %}
        if({{ kind }}_is_real and not erased, {{ kind }}_key, null) as {{ kind }}_key,
    {% endfor %}
    if(erased, [], keys) as keys,
    age_from,
    age_to,
    gender,
    country,
    unclear_age,
    consent,
    opted_out,
    {% if has_unreadable_rows %}
        line in (select suspect_lines.line from suspect_lines)
        or {{ id_key("contact_id") }} in (select unreadable_keys.key from unreadable_keys) as in_unreadable_row,
    {% else %}
        false as in_unreadable_row,
    {% endif %}
    (email_is_real and email is not null)
    or (phone_is_real and allows_phone and phone is not null)
    or (handle_is_real and handle is not null)
    or not {{ lists_details | value }} as reachable,
    not least(email_is_real, phone_is_real, handle_is_real) as placeholder,
    erased,
    if(erased, null, name_hashes) as google_names,
    case
        when erased or name_hashes is null then null
        when not contains(first_name || last_name, ' ') then name_hashes
        else unhex(sha256(replace(first_name, ' ', '')) || sha256(replace(last_name, ' ', '')))
    end as meta_names,
    if(erased or name_hashes is null, null, postcode) as postcode,
    consent and {{ records_consent | value }} as consent_recorded,
    if(erased, null, attributes) as attributes
from records
where contact_id is not null and not (is_guest and (erased or {{ is_erased("contact_id") }}))
