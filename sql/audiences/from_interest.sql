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
        {% if from_purchases %}
            sum(follows.times) filter (where items.item is not null) as times,
            min(follows.days_ago) filter (where items.item is not null) as days_ago,
            sum(follows.weight) filter (where items.item is not null) as weight,
        {% endif %}
        follows.user_id,
        count(follows.item) as followed,
        count(items.item) as under_interest
    from follows
    left join items on follows.item = items.item
    group by follows.user_id
)

select
    user_id,
    {% if from_purchases %}
        round(weight, 6) as score,
        format(
            'Bought {} {} {} day{} ago', {{ wanted.rpartition(" > ")[2] | value }},
            if(times = 1, 'once,', times || ' times, last'), days_ago, if(days_ago = 1, '', 's')
        ) as reason
    {% else %}
        -- A usual user's follows are added to the divisor, so a share counts for little until it rests on many.
        under_interest / (followed + (select greatest(2, avg(everyone.followed)) from counts as everyone)) as score,
        format('{} of {} follows are about {}', under_interest, followed, {{ wanted | value }}) as reason
    {% endif %}
from counts
where under_interest > 0
