-- One row per pair of fields and combination of their values, summed over the days' tallies.
select
    pair_number,
    pair_key,
    cast(sum(counts) as bigint) as counts
from {{ tallies | name }}
group by pair_number, pair_key
-- Each pair is then looked up without scanning the others.
order by pair_number
