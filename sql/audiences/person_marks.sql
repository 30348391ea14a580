-- One row for each mark of each person in person_records.
with marks as (
    select
        user_id,
        unnest([id_mark, email_key, phone_key]) as mark
    from person_records
)

select distinct
    user_id,
    mark
from marks
where mark is not null
