-- One row for each link in each direction. Reads links.
select
    user_key,
    friend_key
from links
union all
select
    friend_key as user_key,
    user_key as friend_key
from links
