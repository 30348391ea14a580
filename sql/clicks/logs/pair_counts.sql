-- One row per impression: the packed history of some pairs. Reads row_keys (from field_keys.sql) and tallies.
{% import "clicks/logs/keys.jinja" as keys %}
select
    {% for number, pair in pairs %}
        coalesce(history_{{ number }}.counts, 0) as {{ pair.column }},
    {% endfor %}
    row_keys.impression_key
from row_keys
{% for number, pair in pairs %}
    left join (
        {% if pair.multi_valued %}
            select
                cells.cell_key as pair_key,
                cast(sum(tallies.counts) as bigint) as counts
            from (
                select distinct
                    {{ keys.cell_key(pair) }} as cell_key,
                    {{ keys.pair_key(pair) }} as pair_key
                from row_keys
            ) as cells
            inner join tallies on cells.pair_key = tallies.pair_key
            where tallies.pair_number = {{ number }}
            group by cells.cell_key
        {% else %}
            select
                tallies.pair_key,
                tallies.counts
            from tallies
            where tallies.pair_number = {{ number }}
        {% endif %}
    ) as history_{{ number }} on history_{{ number }}.pair_key = {{ keys.cell_key(pair) }}
{% endfor %}
{% if ordered %}
    order by row_keys.impression_key
{% endif %}
