-- One row for each interest that is not sensitive or a person's account, the most followed first.
-- Reads item_interests, follows and sensitive_topics.
with followed as (
    select
        item,
        count(*) as followers
    from follows
    group by item
)

select item_interests.interest
from item_interests
inner join followed on item_interests.item = followed.item
where
    item_interests.interest not in (select sensitive_topics.name from sensitive_topics)
    and not item_interests.personal
group by item_interests.interest
order by sum(followed.followers) desc, item_interests.interest asc
limit {{ most | value }}
