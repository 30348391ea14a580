-- One row per impression that down-sampling keeps, in time order, or else per impression that it drops.
-- Reads cleaned_logs and, for `pairs`, statistical_features.
select
    {% for column in pairs %}
        features.{{ column }},
    {% endfor %}
    logs.{{ columns | join(", logs.") }}
from cleaned_logs as logs
{% if pairs %}
    inner join statistical_features as features
        on logs.day = features.day and logs.impression_key = features.impression_key
{% endif %}
where
    logs.day between {{ first_day | value }} and {{ last_day | value }}
    and {{ kept | value }} = (
        -- A lot from 0 to 1, the same in every run.
        (hash(hash(logs.impression_key), logs.day, {{ seed }}) % 1000000007) / 1000000007
        < case when logs.clicked = 1 then {{ click_share | value }} else {{ other_share | value }} end
    )
{% if kept %}
    -- Rows of the same moment are shuffled, since a file may list its clicks first.
    order by logs.shown_at, hash(logs.impression_key), logs.impression_key
{% endif %}
