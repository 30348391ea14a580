-- One row for each alias and each person who has it. Reads links and merged.
with named as (
    select distinct
        links.alias,
        coalesce(merged.person, links.user_id) as user_id
    from links
    left join merged on links.user_id = merged.user_id
    where links.alias != links.user_id
)

select
    alias,
    user_id,
    count(*) over (partition by alias) > 1 as shared
from named
where alias != user_id
order by alias, user_id
