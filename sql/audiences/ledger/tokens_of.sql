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
    {% if not erase %}
        -- These are loose, so they may take a stranger off a list for a while, but must not erase one.
        union all
        select
            token,
            key as mark
        from ledger_keys
    {% endif %}
)

select distinct token
from known
where mark in (select sought.mark from sought)
