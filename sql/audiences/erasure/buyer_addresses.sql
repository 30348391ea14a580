-- One row for each address that only one customer's orders have. Reads the query `lines`.
select
    email_key,
    min(user_id) as user_id
from ({{ lines }})
where email_key is not null
group by email_key
having count(distinct user_id) = 1
