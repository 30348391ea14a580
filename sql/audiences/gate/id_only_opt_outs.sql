-- One row: how many opt-outs give nothing but an id, how many of those name someone, and how many seem to be another
-- system's ids. Reads opt_outs, opt_out_matches, all_ids and contacts.
{% from "audiences/keys.jinja" import shape_of %}
with only_ids as (
    select
        min(id_shape) as id_shape,
        entry in (select opt_out_matches.entry from opt_out_matches) as is_matched
    from opt_outs
    group by entry
    having count(*) = count(exact_mark)
),

shapes as (
    select
        id_shape,
        count(*) as opt_outs,
        count(*) filter (where is_matched) as matched
    from only_ids
    group by id_shape
),

known_shapes as (
    select distinct {{ shape_of("id") }} as id_shape
    from all_ids
    where (select min(shapes.matched) from shapes) = 0
)

select
    coalesce(sum(opt_outs), 0) as opt_outs,
    coalesce(sum(matched), 0) as matched,
    coalesce(sum(opt_outs) filter (
        where matched = 0
        and id_shape not in (select known_shapes.id_shape from known_shapes)
        and (
            opt_outs >= {{ enough | value }}
            or (select bool_and(contains(contacts.user_id, '@') or prefix(contacts.user_id, 'phone-')) from contacts)
        )
    ), 0) as strangers
from shapes
