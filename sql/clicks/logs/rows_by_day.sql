-- One row per impression of `source`, numbered anew so that each day's lines follow one another.
select * replace (row_number() over () as line)  -- noqa: AM04
from (
    select * from {{ source | name }}
    order by day, line
) as ordered
