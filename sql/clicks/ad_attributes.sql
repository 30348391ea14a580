-- One row: each other field's value, if the ad was only ever shown with one. Reads cleaned_logs.
select
    {% for column in columns %}
        case when min({{ column }}) = max({{ column }}) then min({{ column }}) end as {{ column }}
        {% if not loop.last %},{% endif %}
    {% endfor %}
from cleaned_logs
where
    true
    {% for column, given in ad.items() %}
        and {{ column }} = {{ given | value }}
    {% endfor %}
