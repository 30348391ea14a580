-- One row for each user, without the key that the other tables store. Reads the stored profiles.
select
    user_id,
    text,
    origin,
    page_problems
from stored
