-- One row for each campaign.
select
    campaign,
    drawn_from,
    members - held_out as shown,
    held_out,
    left_out,
    expected_buyers,
    top_interests,
    variant,
    predicted_ctr,
    ecpm,
    members_scored,
    baseline_rate,
    detectable_lift,
    members_needed,
    note
from campaign_plans
