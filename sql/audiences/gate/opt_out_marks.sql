-- One row for each line of an opt-out file and each salted key that it names. Reads opt_out_rows and opt_out_details.
{% from "audiences/keys.jinja" import hint_of, id_key, loose_id_key, salted, shape_of %}
with ids as (
    -- Some projects use the address or the handle as the id.
    select
        line,
        unnest([
            readable_id, email, handle,
            if(
                readable_id is null and line not in (select opt_out_details.line from opt_out_details)
                and not regexp_matches(id, '\d[eE]\+\d'),
                id, null
            )
        ]) as id
    from opt_out_rows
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
        {{ shape_of("id") }} as id_shape
    from ids
    where id is not null and lower(id) not in ({{ blanks | value }})
)

select
    line,
    {{ hint_of("key") }} as hint,
    {{ salted("key", salt | value) }} as mark,
    {{ salted("exact_key", salt | value) }} as exact_mark,
    id_shape,
    bit_xor(coalesce(exact_mark, mark)) over (partition by line) as entry
from keys
