-- One row for each slot of each line, with the hashes of its address, number and handle, and the columns `carried`.
-- Every line has slot 0, and other slots only if they hold a detail. Reads detail_texts and phone_prefixes.
--   email, google_email, phone, google_phone, handle   the hashes to upload; null for a number whose country is unknown
--   email_key, phone_key, handle_key                   equal for details that are the same
--   keys, sought   an opt-out names a contact if one of its sought keys is among the contact's keys
-- Each hash has a step of its own, since DuckDB computes an alias again wherever an `if` uses it.
{% from "audiences/keys.jinja" import key_of, text_key %}
with parsed as (
    select
        texts.*,
        prefixes.country as calling_code,
        prefixes.country is not null as complete,
        ltrim(texts.phone_text, '+0') as significant,
        case
            when strlen(significant) < 6 then null
            when complete then prefixes.country || prefixes.national_prefix || right(texts.phone_text, texts.rest)
            when strlen(significant) >= 7 then significant
        end as digits,
        case
            when split_part(texts.email_text, '@', 2) in ({{ gmail | value }})
                then replace(split_part(split_part(texts.email_text, '@', 1), '+', 1), '.', '')
        end as gmail_name
    from detail_texts as texts
    left join phone_prefixes as prefixes
        on texts.prefix = prefixes.prefix and texts.rest = prefixes.rest and texts.phone_region = prefixes.region
),

shortened as (
    select
        *,
        -- Mexico's and Argentina's mobile numbers are written with and without a digit after the country code.
        case
            when strlen(digits) = 13 and left(digits, 3) in ('521', '549') then left(digits, 2) || right(digits, 10)
        end as short_form,
        ltrim(if(complete, substr(coalesce(short_form, digits), strlen(calling_code) + 1), digits), '0') as national
    from parsed
),

hashed as (
    select
        *,
        unhex(if(contains(email_text, '@'), sha256(email_text), email_text)) as email_hash,
        unhex(sha256(gmail_name || '@' || split_part(if(gmail_name is null, null, email_text), '@', 2))) as gmail_hash,
        unhex(sha256(digits)) as digits_hash,
        unhex(sha256('+' || digits)) as plus_hash
    from shortened
),

all_keys as (
    select
        *,
        {{ key_of("email_hash") }} as typed_email_key,
        {{ key_of("gmail_hash") }} as google_email_key,
        {{ text_key("gmail_name || '@gmail.com'") }} as mailbox_key,
        {{ key_of("digits_hash") }} as typed_digits_key,
        {{ text_key("short_form") }} as short_key,
        {{ key_of("plus_hash") }} as plus_key,
        {{ text_key("'national ' || national") }} as national_key,
        {{ text_key("'handle ' || handle_text") }} as handle_key
    from hashed
),

details as (
    select
        *,
        coalesce(mailbox_key, typed_email_key) as email_key,
        if(mailbox_key is null, null, typed_email_key) as other_email_key,
        coalesce(short_key, typed_digits_key) as digits_key,
        case
            when not complete then {{ text_key("'countryless ' || national") }}
            when short_key is not null then typed_digits_key
        end as other_phone_key
    from all_keys
)

select
    {% for column in carried %}
        {{ column | name }},
    {% endfor %}
    line,
    slot,
    email_text as address,
    if(email_exported, email_hash, null) as email,
    if(email_exported, coalesce(gmail_hash, email_hash), null) as google_email,
    if(phone_exported and complete, digits_hash, null) as phone,
    if(phone_exported and complete, plus_hash, null) as google_phone,
    unhex(sha256(handle_text)) as handle,
    email_key,
    if(complete, digits_key, national_key) as phone_key,
    other_phone_key,
    handle_key,
    {% if seeking %}
        -- Two numbers match by all their digits or, where the country of either is in doubt, by the national ones.
        list_filter([
            email_key, other_email_key, google_email_key, handle_key,
            digits_key, {{ text_key("'countryless ' || national") }},
            if(complete and has_plus, null, national_key), if(complete and has_plus, null, {{ text_key("national") }})
        ], lambda key: key is not null) as sought,
    {% endif %}
    list_filter([
        email_key, other_email_key, google_email_key, digits_key, national_key, plus_key, other_phone_key, handle_key
    ], lambda key: key is not null) as keys
from details
where (slot = 0 and not {{ seeking | value }}) or coalesce(email_key, digits_key, handle_key) is not null
