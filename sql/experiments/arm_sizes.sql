-- One row for each campaign that has members. Reads audiences.
select
    campaign,
    count(*) filter (where not holdout) as shown,
    count(*) filter (where holdout) as held_out
from audiences
group by campaign
