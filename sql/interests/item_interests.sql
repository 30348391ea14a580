-- One row for each authoritative item, level and interest: the item itself, its categories, their parents, and so on.
-- Reads follows, item_categories, taxonomy and, if `listed`, authorities_read (item).
-- A user is a person. If the items `may_be_people` and users are followed, so is any item without a category.
with recursive users as (
    select distinct user_id from follows
),

followed as (
    select distinct item from follows
),

network as (
    -- A few matches are chance, such as a band called 311.
    select count(followed.item) > 0.01 * count(*) as users_are_followed
    from users
    left join followed on users.user_id = followed.item
),

authorities as (
    select follows.item
    from follows
    where
        follows.item is not null
        {% if listed %}
            and follows.item in (select authorities_read.item from authorities_read)
        {% endif %}
    group by follows.item
    having count(*) >= {{ min_followers | value }}
),

labelled as (
    select
        category,
        sensitive,
        unnest(labels) as label
    from taxonomy
),

links as (
    select
        category,
        unnest(parents) as parent
    from taxonomy
),

placed as (
    select distinct
        item_categories.item,
        labelled.category,
        labelled.sensitive
    from item_categories
    inner join authorities on item_categories.item = authorities.item
    inner join labelled on item_categories.category = labelled.label
),

climbed as (
    select
        item,
        1 as level,
        category
    from placed
    union
    select
        climbed.item,
        climbed.level + 1 as level,
        links.parent as category
    from climbed
    inner join links on climbed.category = links.category
    where climbed.level < {{ levels | value }}
)

select
    authorities.item,
    0 as level,
    authorities.item as interest,
    coalesce(bool_or(placed.sensitive), false) as sensitive,
    authorities.item in (select users.user_id from users)
    or ({{ may_be_people | value }} and network.users_are_followed and count(placed.item) = 0) as personal
from authorities
cross join network
left join placed on authorities.item = placed.item
group by authorities.item, network.users_are_followed
union all
select
    climbed.item,
    climbed.level,
    climbed.category as interest,
    taxonomy.sensitive,
    false as personal
from climbed
inner join taxonomy on climbed.category = taxonomy.category
order by level, item, interest
