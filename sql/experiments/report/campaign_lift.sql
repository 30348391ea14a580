-- One row for each campaign, with its lift in percentage points.
select
    campaign,
    verdict,
    uploaded_at,
    last_conversion,
    100 * lift as points,
    100 * lift_low as points_low,
    100 * lift_high as points_high
from campaign_lift
