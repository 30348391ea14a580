-- One row: each other field's value, if the ad was only ever shown with one. Reads the impressions in `history`.
select
    {% for column in columns %}
        case when min({{ column }}) = max({{ column }}) then min({{ column }}) end as {{ column }}
        {% if not loop.last %},{% endif %}
    {% endfor %}
from {{ history | name }}
where
    true
    {% for column, given in ad.items() %}
        and {{ column }} = {{ given | value }}
    {% endfor %}
