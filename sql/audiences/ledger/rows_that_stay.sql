-- The listed rows of the campaigns that go on, less the leavers'. Reads ledger_lists and leaving_tokens.
select
    campaign,
    platform,
    token,
    hash_1,
    hash_2
from ledger_lists
where
    list_contains([{{ campaigns | value }}], campaign)
    and token not in (select leaving_tokens.token from leaving_tokens)
