-- One row of counts, from the stored order lines.
select
    count(*) as lines,
    count(*) filter (where is_purchase) as purchases,
    count(*) filter (where is_purchase and user_id is null) as purchases_of_nobody,
    min(day) as first_day,
    max(day) as last_day,
    count(*) filter (where currency != {{ currency | value }}) as unconverted,
    string_agg(distinct currency, ', ' order by currency) filter (where currency != {{ currency | value }}) as others
from stored
where time is not null
