-- One row for each mark of each opt-out in force. Reads remembered.
select
    * exclude (source), -- noqa: AM04
    {{ salt | value }} as salt
from remembered
where source is distinct from {{ listed | value }}
order by entry, mark, exact_mark
