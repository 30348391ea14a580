-- One row for each id and each detail's key of the people who are barred. Reads barred.
select
    user_id,
    unnest(list_append(keys, null)) as detail
from barred
