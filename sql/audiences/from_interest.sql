-- One row for each user who follows something under the interest. Sensitive items do not count unless allowed.
-- Reads follows, item_interests and sensitive_topics.
with sensitive as (
    select name from sensitive_topics
    where kind = 'interest' and not {{ campaign.allow_sensitive | value }}
),

items as (
    select distinct item
    from item_interests
    where interest = {{ wanted | value }} and item not in (select sensitive.name from sensitive)
),

counts as (
    select
        follows.user_id,
        count(follows.item) as followed,
        count(items.item) as under_interest
    from follows
    left join items on follows.item = items.item
    group by follows.user_id
)

select
    user_id,
    -- Two more follows in the divisor rank 5 of 6 above 1 of 1.
    under_interest / (followed + 2) as score,
    format('{} of {} follows are about {}', under_interest, followed, {{ wanted | value }}) as reason
from counts
where under_interest > 0
