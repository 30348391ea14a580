-- The rows still to remove once a version of these lists has been uploaded. Reads ledger_remove.
select
    campaign,
    platform,
    hash_1,
    hash_2,
    since
from ledger_remove
where campaign != {{ campaign | value }} or platform not in ({{ platforms | value }}) or since > {{ version | value }}
