-- One row for each day with a purchase by a known customer. Reads order_lines.
select
    day,
    count(*) as lines,
    count(coalesce(order_id, item)) as basket_lines
from order_lines
where is_purchase and user_id is not null
group by day
order by day
