-- One row per row of `sampled`, in its order. Reads sampled, all of one day, and that day's impressions.
select impressions.{{ columns | join(", impressions.") }}
from impressions
inner join sampled on impressions.impression_key = sampled.impression_key
order by sampled.place
