-- One row for each campaign and each of its items. Reads items, and the query `matches`.
select
    matches.campaign,
    items.item_key,
    items.item,
    items.category,
    items.buyers,
    matches.match,
    items.sensitive
from ({{ matches }}) as matches
inner join items on matches.item_key = items.item_key
order by matches.campaign asc, matches.match desc, items.buyers desc, items.item asc
