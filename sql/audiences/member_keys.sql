-- One row for each key by which an opt-out could name a member who is shown ads. Reads audiences and person_records.
select distinct
    token,
    unnest(keys) as key
from person_records
where user_id in (
    select audiences.user_id from audiences
    where not audiences.holdout
)
