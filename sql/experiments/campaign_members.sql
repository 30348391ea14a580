-- One row for each member of a campaign's confirmed uploads and each id that they go by. Reads uploaded_members.
select
    token as member,
    user_id,
    holdout,
    uploaded_version,
    uploaded_at as starts_at
from uploaded_members
where campaign = {{ campaign | value }}
