-- One row that compares the tables `earlier` and `later`, both from row_keys.sql, by the column `match_on`.
-- A value is matched if both tables have it equally often.
with counted as (
    select
        {{ match_on }} as compared,
        min(shown_at) as shown_at,
        count(*) as copies
    from later
    group by {{ match_on }}
),

known as (
    select
        {{ match_on }} as compared,
        count(*) as copies
    from earlier
    where {{ match_on }} in (select counted.compared from counted)
    group by {{ match_on }}
),

matched as (
    select
        count(*) as matches,
        min(counted.shown_at) as first_match,
        max(counted.shown_at) as last_match
    from counted
    inner join known on counted.compared = known.compared and counted.copies = known.copies
)

select
    matches,
    first_match,
    last_match,
    greatest((select min(e.shown_at) from earlier as e), (select min(l.shown_at) from later as l)) as first_shared,
    least((select max(e.shown_at) from earlier as e), (select max(l.shown_at) from later as l)) as last_shared,
    (select count(*) from counted) as later_values
from matched
