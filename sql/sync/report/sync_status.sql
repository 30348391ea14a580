-- One row for each list, those in trouble first.
select *
from sync_status
order by state in ('synced', 'processing'), campaign, platform
