-- One row per impression. Labels are 0 or 1, so a pair's clicks and impressions give their mean and deviation.
-- Reads stored.
select
    day,
    {% include "clicks/logs/impression_id.jinja" %} as impression_id{{ "," if pairs }}
    {% for pair in pairs %}
        {% set clicks = "(" ~ pair.column ~ " >> " ~ bits ~ ")" %}
        {% set seen = "(" ~ pair.column ~ " & " ~ (2 ** bits - 1) ~ ")" %}
        {{ clicks }} / nullif({{ seen }}, 0) as {{ (pair.name ~ "__mean") | name }},
        {{ clicks }} as {{ (pair.name ~ "__sum") | name }},
        case
            when {{ seen }} > 1 then sqrt({{ clicks }} / {{ seen }} * ({{ seen }} - {{ clicks }}) / ({{ seen }} - 1))
        end as {{ (pair.name ~ "__std") | name }}{{ "," if not loop.last }}
    {% endfor %}
from stored
