-- One row per line of `later` that repeats one of `earlier`, by the column `match_on`.
-- Each row of `earlier` accounts for one line only, so a row that `later` has more often stays.
with known as (
    select
        {{ match_on }} as compared,
        count(*) as copies
    from earlier
    where {{ match_on }} in (select later.{{ match_on }} from later)
    group by {{ match_on }}
)

select later.line
from later
inner join known on later.{{ match_on }} = known.compared
qualify row_number() over (
    partition by known.compared
    order by later.row_key in (select earlier.row_key from earlier) desc, later.line asc
) <= known.copies
