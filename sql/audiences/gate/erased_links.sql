-- One row for each id that the identities link to an erased id, and to nobody else. Reads links.
with judged as (
    select
        user_id,
        alias,
        {{ is_erased("user_id") }} as user_is_erased,
        {{ is_erased("alias") }} as alias_is_erased
    from links
    where alias is not null
)

select alias as user_id
from judged
group by alias
having bool_and(user_is_erased and not alias_is_erased)
union
select min(user_id) as user_id
from judged
group by alias
having bool_and(alias_is_erased and not user_is_erased) and count(distinct user_id) = 1
order by user_id
