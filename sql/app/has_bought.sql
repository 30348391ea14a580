-- One row: whether any of these customers has bought an item of the campaign. Reads purchases and campaign_items.
select count(*) > 0 as has_bought
from purchases
inner join campaign_items on purchases.item_key = campaign_items.item_key
where
    purchases.user_key in ({{ user_keys | value }})
    and campaign_items.campaign = {{ campaign.name | value }}
    and (campaign_items.sensitive is null or {{ campaign.allow_sensitive | value }})
