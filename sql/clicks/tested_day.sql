-- One row per impression of the tested day. Which are judged does not depend on that day's labels.
-- Reads impressions and abnormal_users.
with shuffled as (
    select
        {% for column in columns %}
            {{ column }},
        {% endfor %}
        -- An impression's key would not do for a lot, since it comes from a digest of the day with its labels.
        row_number() over (order by hash({{ unlabelled | join(", ") }}, {{ seed }}), impression_key) as place
    from impressions
)

select
    {% for column in columns %}
        shuffled.{{ column }},
    {% endfor %}
    (shuffled.user_id is null or shuffled.user_id not in (select known.user_id from abnormal_users as known))
    -- Evenly spaced places, so that a run of identical rows is thinned like any other.
    and shuffled.place * {{ max_rows }} % (select count(whole.day) from impressions as whole) < {{ max_rows }} as judged
from shuffled
order by shuffled.impression_key
