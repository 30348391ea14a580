-- One row for each address, number or handle. Reads detail_texts and phone_prefixes.
--   plain, google  the hashes to upload, in hex; null for a number whose country is unknown
--   key            equal for details that are the same
--   keys, sought   an opt-out names a contact if one of its sought keys is among the contact's keys
{% from "audiences/keys.jinja" import key_of, text_key %}
with addresses as (
    select
        *,
        split_part(text, '@', 2) as domain,
        if(domain in ({{ gmail | value }}), replace(split_part(split_part(text, '@', 1), '+', 1), '.', ''), null)
            as gmail_name,
        if(domain = '', text, sha256(text)) as plain,
        coalesce(sha256(gmail_name || '@' || domain), plain) as google,
        {{ key_of("coalesce(sha256(gmail_name || '@gmail.com'), plain)") }} as key
    from detail_texts
    where kind = 'email'
),

numbers as (
    select
        texts.*,
        prefixes.country is not null as complete,
        coalesce(prefixes.national_prefix || right(texts.text, texts.rest), ltrim(texts.text, '+0')) as typed_national,
        concat(prefixes.country, typed_national) as digits,
        -- Mexico's and Argentina's mobile numbers are written with and without a digit after the country code.
        if(strlen(digits) = 13 and left(digits, 3) in ('521', '549'), left(digits, 2) || right(digits, 10), digits)
            as short_form,
        ltrim(if(complete, substr(short_form, strlen(prefixes.country) + 1), digits), '0') as national,
        sha256(digits) as plain,
        sha256('+' || digits) as google,
        {{ key_of("if(short_form = digits, plain, sha256(short_form))") }} as digits_key,
        {{ text_key("'national ' || national") }} as national_key
    from detail_texts as texts
    left join phone_prefixes as prefixes
        on texts.prefix = prefixes.prefix and texts.rest = prefixes.rest and texts.region = prefixes.region
    where texts.kind = 'phone' and (complete or strlen(digits) >= 7)
)

select
    line,
    kind,
    slot,
    exported,
    plain,
    google,
    key,
    if(gmail_name is null, [key], [key, {{ key_of("plain") }}, {{ key_of("google") }}]) as keys,
    {% if seeking %}keys as sought,{% endif %}
    text as address
from addresses
union all
-- Two numbers match by all their digits or, where the country of either is in doubt, by the national ones.
select
    line,
    kind,
    slot,
    exported,
    if(complete, numbers.plain, null) as plain,
    if(complete, numbers.google, null) as google,
    if(complete, digits_key, national_key) as key,
    case
        when complete and short_form = digits then [digits_key, national_key, {{ key_of("numbers.google") }}]
        when complete then [digits_key, national_key, {{ key_of("numbers.google") }}, {{ key_of("numbers.plain") }}]
        else [digits_key, national_key, {{ key_of("numbers.google") }}, {{ text_key("'countryless ' || national") }}]
    end as keys,
    {% if seeking %}
        [digits_key, {{ text_key("'countryless ' || national") }}]
        || if(complete and prefix(text, '+'), [], [national_key, {{ text_key("national") }}]) as sought,
    {% endif %}
    null as address
from numbers
union all
select
    line,
    kind,
    slot,
    exported,
    sha256(text) as plain,
    null as google,
    {{ text_key("'handle ' || text") }} as key,
    [key] as keys,
    {% if seeking %}keys as sought,{% endif %}
    null as address
from detail_texts
where kind = 'handle'
