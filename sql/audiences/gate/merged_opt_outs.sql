-- One row for each mark of each opt-out, old or new. Reads remembered and opt_out_marks.
-- `source` is the digest of the one file that has named it, and null once a second has.
with together as (
    select * from remembered
    union all by name
    select
        * exclude (line),
        {{ source | value }} as source
    from opt_out_marks
)

select
    entry,
    hint,
    mark,
    exact_mark,
    min(id_shape) as id_shape,
    if(bool_and(source is not null) and min(source) = max(source), min(source), null) as source
from together
group by entry, hint, mark, exact_mark
