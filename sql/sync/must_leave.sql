-- One row for each of the leavers who is held out, or not known to be eligible.
-- Reads eligible_pairs, held_out, and eligibility, which knows of bars that the contacts and opt-outs do not show.
{% from "audiences/marks.jinja" import mark_of_id %}
{% import "sync/keys.jinja" as keys %}
with leavers as ({% with kept = "listed_rows", key = "pair" %}{% include "sync/to_remove.sql" %}{% endwith %})

select {{ keys.member("leavers") }}
from leavers
where
    leavers.pair not in (select eligible_pairs.pair from eligible_pairs)
    or leavers.token in (
        select {{ mark_of_id("eligibility.user_id") }} from eligibility
        where eligibility.barred_because is not null
    )
    or leavers.token in (
        select held_out.token from held_out
        where held_out.campaign = {{ campaign | value }}
    )
