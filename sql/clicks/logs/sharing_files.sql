-- One row per file that has a row of another. `keys` is row_keys.sql with each file's position as its `line`.
with keys as materialized (
    select
        line as position,
        row_key
    from ({{ keys }})
),

shared as (
    select row_key from keys
    group by row_key
    having min(position) < max(position)
)

select distinct keys.position
from keys
inner join shared on keys.row_key = shared.row_key
order by keys.position
