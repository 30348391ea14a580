-- One row: whether the condition holds of other people once a column's sensitive values are blotted out, and the
-- shares of people with such a value among those whom it keeps and those whom it drops.
-- Reads people and blotted_cells.
with blotted_people as (
    select people.* replace (blotted_cells.blotted as {{ column | name }})
    from people
    left join blotted_cells on people.{{ column | name }} = blotted_cells.cell
),

matches as (
    select user_id from people
    where {{ condition }}
    union all
    select user_id from blotted_people as people  -- noqa: AL05
    where {{ condition }}
),

marked as (
    select
        people.user_id in (select matches.user_id from matches) as is_kept,
        coalesce(blotted_cells.cell != blotted_cells.blotted, false)::integer as is_sensitive
    from people
    left join blotted_cells on people.{{ column | name }} = blotted_cells.cell
)

select
    (select count(*) != 2 * count(distinct matches.user_id) from matches) as differs,
    coalesce(avg(is_sensitive) filter (where is_kept), 0) as of_kept,
    coalesce(avg(is_sensitive) filter (where not is_kept), 1) as of_dropped
from marked
