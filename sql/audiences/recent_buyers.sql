-- One row for each customer who bought in the last days before as_of, or since. Reads order_lines and customer_windows.
select distinct user_id
from order_lines
where
    is_purchase
    and user_id is not null
    and day >= (select max(customer_windows.as_of) from customer_windows) - {{ days | value }}
order by user_id
