-- One row for each of a campaign's first two targets, who are not named.
select
    campaign,
    rank,
    reason
from targets
where rank <= 2
order by campaign, rank
