-- One row for each customer who has taken a contact's id, with the id in their orders. Reads the query `lines`.
select distinct
    user_id,
    account_id as alias
from ({{ lines }})
where account_id is not null
