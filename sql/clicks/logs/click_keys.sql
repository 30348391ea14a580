-- One row per key in `source`, the rows of a file of clicks. A file with a label may list other events too.
select distinct {{ join_key }} as join_key
from {{ source | name }}
where coalesce({{ label | name }}, true) and {{ join_key }} <> ''
order by join_key
