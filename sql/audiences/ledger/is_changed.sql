-- One row: whether this version brought anything new. Reads ledger_lists, ledger_remove and ledger_arms.
select
    exists (from ledger_lists where since = {{ version | value }})
    or exists (from ledger_remove where since = {{ version | value }})
    or exists (from ledger_arms where {{ version | value }} in (since, until)) as is_changed
