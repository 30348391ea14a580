-- One row if the logs have an impression of the ad, else none. Reads cleaned_logs.
select true as is_logged
from cleaned_logs
where
    true
    {% for column, wanted in ad.items() %}
        and {{ column | name }} = {{ wanted | value }}
    {% endfor %}
limit 1
