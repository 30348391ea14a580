-- One row: whether the condition holds of other people once a column's sensitive values are blotted out.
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
)

select count(*) != 2 * count(distinct user_id) as differs from matches
