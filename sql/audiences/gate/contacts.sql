-- One row for each contact record in a range of lines, and one more for each further address or number that it has.
-- Reads contact_records, contact_details, unreadable_pieces and unreadable_details.
-- A detail has no hashes if it is only matched, and no key either if it is a placeholder or an erased person's.
{% from "audiences/keys.jinja" import id_key %}
with placeholders as (
    select details.key
    from contact_details as details
    inner join contact_records as records on details.line = records.line
    where
        details.key in (
            select common.key from contact_details as common
            group by common.key
            having count(*) > {{ max_sharers | value }}
        )
    group by details.key
    having count(distinct coalesce(records.user_id, 'line ' || records.line)) > {{ max_sharers | value }}
),

details as not materialized (
    select
        *,
        key not in (select placeholders.key from placeholders) as is_real
    from contact_details
    where line between {{ first | value }} and {{ last | value }}
),

erased_lines as (
    select line from details
    where
        is_real and (
            {{ is_erased((erased_prefix | value) ~ " || key") }}
            or (kind = 'phone' and len(keys) > 3 and {{ is_erased((erased_prefix | value) ~ " || keys[4]") }})
        )
),

unreadable_keys as (
    select unnest(sought) as key from unreadable_details
    where key not in (select placeholders.key from placeholders)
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

{% for kind in ("email", "phone", "handle") %}
    {{ kind }}s as not materialized (
        select * from details
        where kind = '{{ kind }}'
    ),
{% endfor %}

guests as (
    -- A guest is known by their first detail.
    select
        line,
        arg_min(address, (kind, slot)) as address,
        arg_min(kind || '-' || lower(lpad(hex(key), 16, '0')), (not is_real, kind, slot)) as user_id
    from details
    where
        line in (
            select nameless.line from contact_records as nameless
            where nameless.user_id is null
        )
    group by line
),

records as (
    select
        records.*,
        records.user_id is null as is_guest,
        {% if has_ids %}
            coalesce(records.user_id, guests.user_id) as contact_id,
        {% else %}
            coalesce(if(lower(records.email) = guests.address, records.email, guests.address), guests.user_id)
                as contact_id,
        {% endif %}
        records.line in (select erased_lines.line from erased_lines) as erased
    from contact_records as records
    left join guests on records.line = guests.line
    where records.line between {{ first | value }} and {{ last | value }}
),

slots as (
    select
        line,
        slot,
        if(emails.is_real and emails.exported, emails.plain, null) as email,
        if(emails.is_real and emails.exported, emails.google, null) as google_email,
        if(phones.is_real and phones.exported, phones.plain, null) as phone,
        if(phones.is_real and phones.exported, phones.google, null) as google_phone,
        if(handles.is_real, handles.plain, null) as handle,
        if(emails.is_real, emails.key, null) as email_key,
        if(phones.is_real, phones.key, null) as phone_key,
        if(handles.is_real, handles.key, null) as handle_key,
        list_concat(emails.keys, phones.keys, handles.keys) as keys,
        not least(emails.is_real, phones.is_real, handles.is_real) as placeholder
    from emails
    full join phones using (line, slot) -- noqa: ST07
    full join handles using (line, slot) -- noqa: ST07
)

select
    records.contact_id as user_id,
    unhex(if(records.erased, null, slots.email)) as email,
    unhex(if(records.erased, null, slots.google_email)) as google_email,
    unhex(if(records.erased or not records.allows_phone, null, slots.phone)) as phone,
    unhex(if(records.erased or not records.allows_phone, null, slots.google_phone)) as google_phone,
    unhex(if(records.erased, null, slots.handle)) as handle,
    if(records.erased, null, slots.email_key) as email_key,
    if(records.erased, null, slots.phone_key) as phone_key,
    if(records.erased, null, slots.handle_key) as handle_key,
    if(records.erased, [], coalesce(slots.keys, [])) as keys,
    records.age_from,
    records.age_to,
    records.gender,
    records.country,
    records.unclear_age,
    records.consent,
    records.opted_out,
    {% if has_unreadable_rows %}
        records.line in (select suspect_lines.line from suspect_lines)
        or {{ id_key("records.contact_id") }} in (select unreadable_keys.key from unreadable_keys) as in_unreadable_row,
    {% else %}
        false as in_unreadable_row,
    {% endif %}
    coalesce(slots.email, if(records.allows_phone, slots.phone, null), slots.handle) is not null
    or not {{ lists_details | value }} as reachable,
    coalesce(slots.placeholder, false) as placeholder,
    records.erased,
    if(records.erased or records.first_name || records.last_name is null, null, records.postcode) as kept_postcode,
    if(kept_postcode is null, null, unhex(sha256(records.first_name) || sha256(records.last_name))) as google_names,
    if(
        kept_postcode is null, null,
        unhex(sha256(replace(records.first_name, ' ', '')) || sha256(replace(records.last_name, ' ', '')))
    ) as meta_names,
    kept_postcode as postcode,
    records.consent and {{ records_consent | value }} as consent_recorded,
    if(records.erased, null, records.attributes) as attributes
from records
left join slots on records.line = slots.line
where
    records.contact_id is not null
    and not (records.is_guest and (records.erased or {{ is_erased("records.contact_id") }}))
order by records.line, slots.slot
