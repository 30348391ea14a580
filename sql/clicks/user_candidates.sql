-- One row per wanted user whom the logs know: the user's latest fields, beside the ad's.
-- Reads `users` and cleaned_logs.
select
    {% for column in traits %}
        logs.{{ column }},
    {% endfor %}
    {% for column, given in ad.items() %}
        {{ given | value }} as {{ column }},
    {% endfor %}
    logs.user_id
from cleaned_logs as logs
where logs.user_id in (select wanted.user_id from {{ users | name }} as wanted)
qualify row_number() over (partition by logs.user_id order by logs.shown_at desc, logs.impression_key desc) = 1
order by logs.user_id
