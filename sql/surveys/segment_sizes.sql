-- One row for each customer segment. Reads customers.
select
    segment,
    count(*) as people,
    cast(sum(count(*)) over () as bigint) as total,
    avg(orders) as orders,
    median(days_since_order) as idle
from customers
group by segment
