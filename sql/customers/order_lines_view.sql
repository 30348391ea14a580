-- One row for each stored order line, without the key of its address.
select
    user_id,
    order_id,
    time,
    day,
    item,
    category,
    quantity,
    amount,
    currency,
    is_purchase
from stored
where time is not null
