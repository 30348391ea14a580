-- One row per pair of fields and combination of their values, summed over the days. Reads `daily`, the days' tallies.
select
    pair_number,
    pair_key,
    cast(sum(counts) as bigint) as counts
from {{ daily | name }}
where pair_number in ({{ pairs | map("first") | list | value }})
group by pair_number, pair_key
-- Each pair is then looked up without scanning the others.
order by pair_number
