-- One row: the people exported, those last approved, and those in both. Reads listed_rows and approved.
with members as ({% include "sync/members.sql" %})

select
    (select count(*) from members) as people,
    count(*) as approved,
    count(*) filter (member in (select members.member from members)) as staying
from approved
