-- One row for each campaign all of whose items are sensitive. Reads campaign_items.
select
    campaign,
    min(sensitive) as topic
from campaign_items
group by campaign
having count(sensitive) = count(*)
