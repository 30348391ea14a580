-- One row for each authoritative item, level and interest: the item itself, its categories, their parents, and so on.
-- Reads follows, item_categories, taxonomy and, if `listed`, authorities_read (item).
with recursive authorities as (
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
    coalesce(bool_or(placed.sensitive), false) as sensitive
from authorities
left join placed on authorities.item = placed.item
group by authorities.item
union all
select
    climbed.item,
    climbed.level,
    climbed.category as interest,
    taxonomy.sensitive
from climbed
inner join taxonomy on climbed.category = taxonomy.category
order by level, item, interest
