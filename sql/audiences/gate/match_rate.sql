-- One row: how many of one source's people another source knows, directly or through an alias.
-- Reads those two and owners.
with sources as (
    select distinct
        user_id as id,
        true as is_first
    from {{ source | name }}
    where user_id is not null
    union all
    select distinct
        user_id as id,
        false as is_first
    from {{ joined_to | name }}
    where user_id is not null
),

people as (
    select
        bool_or(sources.is_first) as in_first,
        bool_or(not sources.is_first) as in_second
    from sources
    left join owners on sources.id = owners.alias
    group by coalesce(owners.user_id, sources.id)
)

select
    count(*) filter (where in_first) as ids,
    count(*) filter (where in_first and in_second) as matched,
    count(*) filter (where in_second) as others
from people
