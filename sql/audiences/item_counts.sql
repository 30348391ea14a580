-- One row for each campaign that has items. Reads campaign_items.
select
    campaign,
    count(*) as items
from campaign_items
group by campaign
