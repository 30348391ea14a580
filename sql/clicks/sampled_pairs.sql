-- One row per row of `sampled` that has statistical features: its packed count for each pair.
-- Reads sampled and statistical_features.
select
    {% for column in pairs %}
        features.{{ column }},
    {% endfor %}
    sampled.place
from statistical_features as features
inner join sampled on features.day = sampled.day and features.impression_key = sampled.impression_key
