-- One row for each run of characters between spaces in each profile. Reads profiles.
select
    user_key,
    unnest(string_split(text, ' ')) as run
from profiles
