-- One row per shape of number in a column, such as 9,999.99, with an example. The commonest come first.
-- Reads `cells`, whose one column is `cell`.
select min(cell) as example
from {{ cells }}
where {{ has_mark }}
group by
    -- The commonest shapes all prove a decimal point, and are quick to tell.
    if(regexp_full_match(cell, '[0-9]+\.[0-9][0-9]?'), '9.9', regexp_replace(cell, '[0-9]', '9', 'g')),
    regexp_matches(cell, '^[^0-9]*0')
order by count(*) desc, example asc
limit 1000
