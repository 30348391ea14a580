-- One row per field and value. A cell with several values counts toward each. Reads cleaned_logs.
{% import "clicks/logs/keys.jinja" as keys %}
with cells as (
    {% for field in fields %}
        select
            {{ field.name | value }} as field,
            {% if field.separator %}
                unnest(list_distinct({{ keys.cell_values(field, padding) }})) as value,
            {% else %}
                cast({{ field.column }} as varchar) as value,
            {% endif %}
            count(*) as impressions,
            sum(clicked) as clicks
        from cleaned_logs
        group by {{ field.column }}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

overall as (
    select avg(clicked) as ctr from cleaned_logs
)

select
    cells.field,
    cells.value,
    sum(cells.impressions) as impressions,
    sum(cells.clicks) as clicks,
    sum(cells.clicks) / sum(cells.impressions) as ctr,
    (sum(cells.clicks) + {{ smoothing | value }} * overall.ctr)
    / (sum(cells.impressions) + {{ smoothing | value }}) as smoothed_ctr
from cells
cross join overall
group by cells.field, cells.value, overall.ctr
order by cells.field asc, sum(cells.impressions) desc, cells.value asc
