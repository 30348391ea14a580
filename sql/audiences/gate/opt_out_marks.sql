-- One row for each line of an opt-out file and each salted key that it names. Reads opt_out_rows and opt_out_details.
{% from "audiences/keys.jinja" import hint_of, id_key, loose, loose_id_key, salted, shape_of %}
with lines as (
    select
        *,
        line in (select opt_out_details.line from opt_out_details) as has_details
    from opt_out_rows
),

ids as (
    -- Some projects use the address or the handle as the id.
    select
        line,
        has_details,
        unnest([
            readable_id, email, handle,
            if(readable_id is null and not has_details and not regexp_matches(id, {{ rounded | value }}), id, null)
        ]) as id
    from lines
),

keys as (
    select
        line,
        unnest(sought) as key,
        null as exact_key,
        null as id_shape
    from opt_out_details
    union
    select
        line,
        {{ loose_id_key("id") }} as key,
        {{ id_key("id") }} as exact_key,
        if(has_details and contains({{ loose("id") }}, '@'), null, {{ shape_of("id") }}) as id_shape
    from ids
    where id is not null and lower(id) not in ({{ blanks | value }})
),

marks as materialized (
    select
        line,
        {{ hint_of("key") }} as hint,
        {{ salted("key", salt | value) }} as mark,
        {{ salted("exact_key", salt | value) }} as exact_mark,
        id_shape
    from keys
)

select
    *,
    bit_xor(coalesce(exact_mark, mark)) over (partition by line) as entry
from marks
