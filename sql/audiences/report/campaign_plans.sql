-- One row for each campaign. Reads campaign_plans.
select
    campaign,
    drawn_from,
    k,
    eligible,
    columns('^removed_'),
    members,
    held_out,
    members - held_out as shown,
    expected_buyers,
    top_interests,
    predicted_ctr,
    ecpm,
    members_scored,
    baseline_rate,
    detectable_lift,
    members_needed,
    note
from campaign_plans
