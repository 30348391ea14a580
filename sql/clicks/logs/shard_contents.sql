-- One row that describes a day's run of lines. The digest covers their values and order, not their place in the file.
with impressions as (
    select
        *,
        concat_ws(chr(31), '', {{ columns | join(", ") }}) as cells
    from {{ source | name }}
    where line between {{ first_line | value }} and {{ last_line | value }}
)

select
    {% for column in columns %}
        count(nullif({{ column }}, '')) as filled_{{ column }},
    {% endfor %}
    sum(clicked) as clicks,
    -- The text is hashed at two alignments; keys.jinja says why.
    sum(hash(line - {{ first_line | value }}, shown_at, clicked, cells, '....' || cells)) as digest
from impressions
