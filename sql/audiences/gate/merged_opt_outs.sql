-- One row for each mark of each opt-out, old or new. Reads remembered and opt_out_marks.
-- `source` is the digest of the one file that has named it, and null once a second has.
with together as (
    select
        entry,
        hint,
        mark,
        exact_mark,
        source
    from remembered
    union all
    select
        entry,
        hint,
        mark,
        exact_mark,
        {{ source | value }} as source
    from opt_out_marks
)

select
    entry,
    hint,
    mark,
    exact_mark,
    if(bool_and(source is not null) and min(source) = max(source), min(source), null) as source
from together
group by entry, hint, mark, exact_mark
