-- One row per value to plot. A field with many values may identify people, so only an ad's are shown.
-- Reads stored, which is field_ctr.
select
    field,
    value,
    impressions,
    smoothed_ctr
from stored
qualify
    (count(*) over (partition by field) <= 30 or list_contains([{{ ad_fields | value }}], field))
    and row_number() over (partition by field order by impressions desc, value asc) <= 24
order by field, value
