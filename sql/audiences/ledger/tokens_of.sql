-- One row for each token of the people in the table `leavers` (user_id, detail), known by an id or a detail's key.
-- Reads ledger_marks and ledger_keys.
{% from "audiences/marks.jinja" import mark_of_id %}
with sought as (
    select unnest([{{ mark_of_id("user_id") }}, detail]) as mark
    from leavers
),

known as (
    select
        token,
        mark
    from ledger_marks
    union all
    select
        token,
        key as mark
    from ledger_keys
)

select distinct token
from known
semi join sought using (mark)
