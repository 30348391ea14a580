-- One row: whether this version brought anything new. Reads ledger_lists, ledger_remove and ledger_arms.
with changes as (
    select since as version from ledger_lists
    union all
    select since as version from ledger_remove
    union all
    select coalesce(until, since) as version from ledger_arms
)

select count(*) > 0 as is_changed
from changes
where version = {{ version | value }}
