-- One row per row of a file, in its order: the fields, the line, and what `read_table` needs to account for the row.
-- Reads `source`, whose text columns are c0, c1... A flagged row needs a second look, and keeps its cells for that.
with tidy as (
    select
        {% for position in range(width) %}
            {{ source.cell(position) if position in used else "c" ~ position }} as c{{ position }},
        {% endfor %}
        cast({{ source.line or 0 }} as bigint) as number,
        cast({{ source.span }} as integer) as span,
        cast({{ source.fault }} as varchar) as fault
    from {{ source.rows }}
),

typed as (
    select
        {% for each in casts %}
            {{ each.value }} as v{{ loop.index0 }},
        {% endfor %}
        *
    from tidy
),

checked as (
    select
        *,
        case
            when fault is not null then fault
            {% for each in casts %}
                {% for condition, reason in each.problems %}
                    when {{ condition }} then {{ reason | value }}
                {% endfor %}
            {% endfor %}
        end as problem
    from typed
)

select
    {% for field in fields %}
        v{{ loop.index0 }} as {{ field.name | name }},
    {% endfor %}
    {% for position in kept_unused %}
        c{{ position }} as unused_{{ loop.index0 }},
    {% endfor %}
    number as {{ line | name }},
    span as _adtarget_span,
    problem as _adtarget_problem,
    case
        when problem is not null or {{ looks_unlike_data }}
            then concat_ws(chr(31){% for position in range(width) %}, coalesce(c{{ position }}, ''){% endfor %})
    end as _adtarget_cells
from checked
