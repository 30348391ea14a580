-- One row for each pair of sources, the worst matched first.
select
    source,
    joined_to,
    ids,
    rate
from match_rates
order by rate, source, joined_to
