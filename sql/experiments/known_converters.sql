-- One row: how many conversions name someone whom the project knows. Reads converters, eligibility, uploaded_members.
select count(distinct line) as known
from converters
where
    user_id in (select eligibility.user_id from eligibility)
    or user_id in (select uploaded_members.user_id from uploaded_members)
