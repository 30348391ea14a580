-- One row for each of the leavers who is held out, or not known to be eligible.
-- Reads eligible_pairs, held_out, and eligibility, which knows of bars that the contacts and opt-outs do not show.
{% from "audiences/marks.jinja" import mark_of_id %}
with leavers as ({{ leavers }})

select *
from leavers
where
    pair not in (select eligible_pairs.pair from eligible_pairs)
    or token in (
        select {{ mark_of_id("eligibility.user_id") }} from eligibility
        where eligibility.barred_because is not null
    )
    or token in (
        select held_out.token from held_out
        where held_out.campaign = {{ campaign | value }}
    )
