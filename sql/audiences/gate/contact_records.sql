-- One row for each row of the contacts file, with what all its gates say together.
-- Reads contact_cells, cell_meanings, countries and genders.
{% macro across(field) %}{% for gate in gates %}{{ gate }}_says.{{ field }}, {% endfor %}{% endmacro %}
{% macro plain(name) -%}
case
    when regexp_full_match(cells.{{ name }}, '[A-Za-z]+') then lower(cells.{{ name }})
    else nullif(trim(regexp_replace(lower(nfc_normalize(cells.{{ name }})), '[^\pL\pM ]', '', 'g')), '')
end
{%- endmacro %}
with guest_ids as (
    -- WooCommerce gives every guest the id 0.
    select user_id from contact_cells
    where lower(user_id) in ('0', '0.0', '-1', 'guest')
    group by user_id
    having count(distinct [email, phone]) > 1
)

select
    cells.line,
    if(cells.user_id in (select guest_ids.user_id from guest_ids), null, cells.user_id) as user_id,
    cells.email,
    {{ "cast(null as varchar)" if has_ids else "cells.email" }} as typed_email,
    cells.email is not null as has_email,
    coalesce(cells.phone, cells.mobile) is not null as has_phone,
    cells.handle,
    coalesce(cells.phone, cells.mobile) as phone,
    if(cells.phone != cells.mobile, cells.mobile, null) as mobile,
    {% for name in other_details %}
        cells.{{ name }},
    {% endfor %}
    countries.code as country,
    coalesce(countries.code, cast({{ region | value }} as varchar)) as region,
    {% if address %}
        {{ plain(address.first_name) }} as first_name,
        {{ plain(address.last_name) }} as last_name,
        nullif(upper(trim(cells.{{ address.postcode }}, ' ' || chr(39))), '') as typed_postcode,
        -- A spreadsheet drops leading zeros, and the platforms take five digits of a ZIP+4.
        case
            when countries.code = 'US' and regexp_full_match(cells.{{ address.postcode }}, '\d{5}')
                then cells.{{ address.postcode }}
            when countries.code = 'US'
                then lpad(nullif(regexp_extract(typed_postcode, '^(\d{3,5})([ -]?\d{4}|\.0)?$', 1), ''), 5, '0')
            when countries.code is not null then typed_postcode
        end as postcode,
    {% else %}
        cast(null as varchar) as first_name,
        cast(null as varchar) as last_name,
        cast(null as varchar) as postcode,
    {% endif %}
    genders.code as gender,
    least({{ across("age_from") }} cast(null as smallint)) as age_from,
    greatest({{ across("age_to") }} cast(null as smallint)) as age_to,
    greatest({{ across("unclear_age") }} false) as unclear_age,
    greatest({{ across("opted_out") }} false) as opted_out,
    greatest({{ across("allows_phone") }} {{ ("phone_consent" not in roles) | value }})
        as allows_phone,
    greatest({{ across("consents") }} {{ ("consent" not in roles) | value }})
    and not greatest({{ across("declines") }} false) as consent,
    cast([
        {% for name in attributes.values() %}
            if(contains(cells.{{ name }}, '@'), null, cells.{{ name }}),
        {% endfor %}
    ] as varchar[]) as attribute_values,
    map(cast([{{ attributes | list | value }}] as varchar[]), attribute_values) as attributes
from contact_cells as cells
left join countries on cells.country = countries.cell
left join genders on cells.gender = genders.cell
{% for gate in gates %}
    left join cell_meanings as {{ gate }}_says
        on {{ gate }}_says.name = {{ gate | value }} and {{ gate }}_says.cell = coalesce(cells.{{ gate }}, '')
{% endfor %}
