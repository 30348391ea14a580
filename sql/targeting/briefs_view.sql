-- One row for each campaign that has a brief. Reads the stored briefs.
select
    campaign,
    text,
    len(seed_keys) as seed_users,
    page_problems
from stored
