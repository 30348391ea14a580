-- One row: how many values of `match_on` the table `source` has in a period.
select count(distinct {{ match_on }}) as found
from {{ source | name }}
where shown_at between {{ first | value }} and {{ last | value }}
