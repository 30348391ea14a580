-- One row for each id of each person whom a campaign may choose. Reads eligibility, taken and identities.
with people as (
    select user_id
    from eligibility
    where
        barred_because is null
        and not ({{ exclusive | value }} and user_id in (select taken.user_id from taken))
)

select
    user_id,
    user_id as person
from people
{% if has("identities") %}
    union all
    select
        identities.alias as user_id,
        identities.user_id as person
    from identities
    inner join people on identities.user_id = people.user_id
    where not identities.shared
{% endif %}
