-- One row for each row of `rows` and each place: its first address, number and handle, then any second ones, and so on.
-- A cell that is written plainly becomes a text. Any other is kept for Python to tidy.
{% set plainly = {
    "email": ("'[\\w.+-]+@[\\w-]+(\\.[\\w-]+)+|[0-9a-fA-F]{64}'", "lower(email_cell)"),
    "phone": ("'''?\\+?[0-9 ().-]+'", "if(suffix(phone_cell, '.0'), null, translate(phone_cell, ' ().-''', ''))"),
    "handle": ("'@?\\w{1,15}'", "lower(ltrim(handle_cell, '@'))"),
} %}
with cells as (
    {% for columns in places %}
        select
            {% for column in carried %}
                {{ column | name }},
            {% endfor %}
            line,
            region,
            {% for kind in plainly %}
                cast({{ columns[kind].name | name if kind in columns else "null" }} as varchar) as {{ kind }}_cell,
                {{ (kind in columns and columns[kind].exported) | value }} as {{ kind }}_exported,
            {% endfor %}
            {{ loop.index0 }} as place
        from {{ rows | name }}
        {% if not loop.first %}
            where coalesce(email_cell, phone_cell, handle_cell) is not null
        {% endif %}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

texts as (
    select
        {% for kind, (pattern, text) in plainly.items() %}
            case
                when strlen({{ kind }}_cell) > {{ max_cell | value }} then null
                when regexp_full_match({{ kind }}_cell, {{ pattern }}) then {{ text }}
            end as plain_{{ kind }},
        {% endfor %}
        *
    from cells
)

select
    * replace ( -- noqa: AM04
        -- Opt-outs are sought in each other's columns, and most of those cells plainly hold nothing of the kind.
        case
            when plain_email is not null then null
            when not regexp_full_match(email_cell, '[ -?A-~]{0,63}') then email_cell
        end as email_cell,
        if(plain_phone is null and not contains(phone_cell, '@'), phone_cell, null) as phone_cell,
        if(plain_handle is null, handle_cell, null) as handle_cell
    )
from texts
