-- One row for each eligible id, with the number of the first of a campaign's rules that removes it, or NULL.
-- Reads eligible_ids, left_out and any rule_removals.
with removals as (
    select
        user_id,
        rule
    from left_out
    {% if has("rule_removals") %}
        union all
        select
            user_id,
            list_position([{{ rules | value }}], rule) as rule
        from rule_removals
        where campaign = {{ campaign | value }}
    {% endif %}
),

-- The first rule, `where`, judges each record by itself. The others remove all the records of a person.
places as (
    select
        eligible_ids.place,
        min(removals.rule) as rule
    from removals
    inner join eligible_ids on removals.user_id = eligible_ids.user_id
    where removals.rule > 1
    group by eligible_ids.place
)

select
    eligible_ids.user_id,
    eligible_ids.person,
    eligible_ids.place,
    coalesce(unwanted.rule, places.rule) as rule
from eligible_ids
left join removals as unwanted on eligible_ids.person = unwanted.user_id and unwanted.rule = 1
left join places on eligible_ids.place = places.place
