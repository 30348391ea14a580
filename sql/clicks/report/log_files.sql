-- One row: the days that the logs cover. Reads log_files.
select
    min(day) as first_day,
    max(day) as last_day
from log_files
