-- One row for each of the leavers who is held out, or not known to be eligible. Reads eligible_pairs and held_out.
with leavers as ({{ leavers }})

select *
from leavers
where
    pair not in (select eligible_pairs.pair from eligible_pairs)
    or token in (
        select held_out.token from held_out
        where held_out.campaign = {{ campaign | value }}
    )
