-- One row per impression: the columns that it has so far, and the packed history of some more pairs.
-- Reads `source`, row_keys (from field_keys.sql), and the table that `tallies_of` names for each pair.
{% import "clicks/logs/keys.jinja" as keys %}
select
    {% for column in carried %}
        so_far.{{ column }},
    {% endfor %}
    {% for number, pair in pairs %}
        coalesce(history_{{ number }}.counts, 0) as {{ pair.column }},
    {% endfor %}
    so_far.impression_key
from {{ source | name }} as so_far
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
            inner join {{ tallies_of(pair) | name }} as tallies on cells.pair_key = tallies.pair_key
            where tallies.pair_number = {{ number }}
            group by cells.cell_key
        {% else %}
            select
                tallies.pair_key,
                tallies.counts
            from {{ tallies_of(pair) | name }} as tallies
            where tallies.pair_number = {{ number }}
        {% endif %}
    ) as history_{{ number }} on history_{{ number }}.pair_key = {{ keys.cell_key(pair) }}
{% endfor %}
