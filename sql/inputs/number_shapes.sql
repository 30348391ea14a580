-- One row per shape of number in a column, such as 9,999.99, with an example. The commonest come first.
-- Reads `cells`, whose one column is `cell`.
select min(cell) as example
from {{ cells }}
where regexp_matches(cell, '[0-9][.,]|[.,][0-9]') and strlen(cell) < 40
group by regexp_replace(cell, '[0-9]', '9', 'g'), regexp_matches(cell, '^[^0-9]*0')
order by count(*) desc, example asc
limit 1000
