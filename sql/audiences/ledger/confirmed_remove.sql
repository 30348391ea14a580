-- The rows still to remove once a version of these lists has been uploaded. Reads ledger_remove.
select
    campaign,
    platform,
    hash_1,
    hash_2,
    since
from ledger_remove
where not (campaign = {{ campaign | value }} and platform in ({{ platforms | value }}) and since <= {{ version | value }})
