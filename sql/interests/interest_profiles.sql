-- One row for each user, level and interest, weighted by the share of the user's authoritative items under it.
-- Reads follows and item_interests.
{% set amount = "round(sum(follows.weight), 6)" if is_weighted else "count(*)" %}
with counted as (
    select
        follows.user_id,
        item_interests.level,
        item_interests.interest,
        item_interests.sensitive,
        {{ amount }} as items
    from follows
    inner join item_interests on follows.item = item_interests.item
    group by follows.user_id, item_interests.level, item_interests.interest, item_interests.sensitive
),

totals as (
    select
        follows.user_id,
        {{ amount }} as items
    from follows
    inner join item_interests on follows.item = item_interests.item and item_interests.level = 0
    group by follows.user_id
)

select
    counted.user_id,
    counted.level,
    counted.interest,
    counted.items / totals.items as weight,
    counted.sensitive
from counted
inner join totals on counted.user_id = totals.user_id
order by counted.user_id, counted.level, counted.interest
