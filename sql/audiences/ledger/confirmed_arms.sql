-- The arms once a version of a campaign's lists has been uploaded. Its members' clocks start, and the upload of a new
-- design ends the experiment before it. Reads ledger_arms.
with arms as (
    select
        *,
        campaign = {{ campaign | value }} and since <= {{ version | value }}
        and coalesce(until > {{ version | value }}, true) as in_upload,
        bool_or(in_upload) over (partition by campaign)
        and not bool_or(in_upload) over (partition by campaign, design) as ended
    from ledger_arms
)

select
    campaign,
    design,
    token,
    holdout,
    since,
    until,
    if(ended, null, coalesce(uploaded_version, if(in_upload, {{ version | value }}, null))) as uploaded_version,
    if(ended, null, coalesce(uploaded_at, if(in_upload, {{ at | value }}, null))) as uploaded_at
from arms
