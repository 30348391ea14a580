-- One row for each member, with enough of their token to count by. Reads listed_rows.
select cast(token & 4294967295 as uinteger) as member
from listed_rows
group by token
