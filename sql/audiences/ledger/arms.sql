-- The arms after an export: one row for each member that an experiment ever had, with the versions of their last stay.
-- An arm on record is never changed. Reads ledger_arms and member_tokens.
with members as (
    select
        campaign,
        design,
        token,
        bool_or(holdout) as holdout
    from member_tokens
    group by campaign, design, token
)

select
    campaign,
    design,
    token,
    coalesce(ledger_arms.holdout, members.holdout) as holdout,
    case
        when members.holdout is not null and ledger_arms.until is not null then {{ version | value }}  -- they are back
        else coalesce(ledger_arms.since, {{ version | value }})
    end as since,
    if(members.holdout is null, coalesce(ledger_arms.until, {{ version | value }}), null) as until,
    ledger_arms.uploaded_version,
    ledger_arms.uploaded_at
from ledger_arms
full join members using (campaign, design, token)  -- noqa: ST07
