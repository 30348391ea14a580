-- One row per line of `later` that repeats one of `earlier`, by the column `match_on`.
-- Between the times `after` and `before`, which may be NULL, `event_key` is compared instead.
-- Each row of `earlier` accounts for one line only, so a row that `later` has more often stays.
with compared as (
    select
        is_later,
        line,
        row_key,
        case
            when moment > {{ after | value }} and moment < {{ before | value }} then event_key
            else hash({{ match_on }})
        end as value
    from (
        select * exclude (file), false as is_later from earlier  -- noqa: LT09
        union all
        select *, true as is_later from later  -- noqa: LT09
    ) as both_tables
),

known as (
    select
        value,
        count(*) filter (where not is_later) as copies
    from compared
    group by value
    having bool_or(is_later) and copies > 0
)

select compared.line
from compared
inner join known on compared.value = known.value
where compared.is_later
qualify row_number() over (
    partition by known.value
    order by compared.row_key in (select earlier.row_key from earlier) desc, compared.line asc
) <= known.copies
