-- One row for each slot of each line: a place, and a position among the details that one cell holds.
-- A number is split before its last six digits or fewer. Reads detail_cells and tidied_cells.
with positions as (
    select
        detail_cells.*,
        {% for kind in kinds %}
            {{ kind }}s.texts as {{ kind }}_texts,
        {% endfor %}
        unnest(range(greatest({% for kind in kinds %}len({{ kind }}s.texts), {% endfor %} 1))) as position
    from detail_cells
    {% for kind in kinds %}
        left join tidied_cells as {{ kind }}s
            on {{ kind }}s.kind = '{{ kind }}' and detail_cells.{{ kind }}_cell = {{ kind }}s.cell
    {% endfor %}
),

texts as (
    select
        {% for kind in kinds %}
            coalesce(if(position = 0, plain_{{ kind }}, null), {{ kind }}_texts[position + 1]) as {{ kind }}_text,
        {% endfor %}
        place * 1000 + position as slot,
        *
    from positions
),

numbers as (
    select
        * replace (if(strlen(phone_text) between 7 and 19, phone_text, null) as phone_text),
        prefix(phone_text, '+') as has_plus
    from texts
)

select
    *, -- noqa: AM04
    if(has_plus, '', coalesce(region, '')) as phone_region,
    least(6, strlen(phone_text) - if(has_plus, 6, 4)) as rest,
    left(phone_text, -rest) as prefix
from numbers
