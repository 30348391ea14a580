-- One row for each customer at a cutoff, with their place among all customers by id. Reads customer_windows.
with keys as (
    select
        user_id,
        row_number() over (order by user_id) - 1 as user_key
    from customer_windows
    where days_back = 0
)

select
    keys.user_key,
    keys.user_id
from keys
semi join customer_windows as present on keys.user_id = present.user_id and present.days_back = {{ days_back | value }}
order by keys.user_key
