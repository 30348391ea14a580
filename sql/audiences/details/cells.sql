-- One row for each filled cell of the columns of details in `rows`. `text` is null unless it is written plainly.
with cells as (
    select
        cast(null as bigint) as line,
        cast(null as varchar) as region,
        cast(null as varchar) as kind,
        0 as place,
        false as exported,
        cast(null as varchar) as cell
    where false
    {% for column in columns %}
        union all
        select
            line,
            region,
            {{ column.kind | value }} as kind,
            {{ columns[:loop.index0] | selectattr("kind", "equalto", column.kind) | list | length | value }} as place,
            {{ column.exported | value }} as exported,
            {{ column.name | name }} as cell
        from {{ rows | name }}
        where {{ column.name | name }} is not null
    {% endfor %}
)

select
    line,
    region,
    kind,
    place,
    exported,
    case
        when strlen(cell) > {{ max_cell | value }} then null
        when kind = 'email' and regexp_full_match(cell, '[\w.+-]+@[\w-]+(\.[\w-]+)+|[0-9a-fA-F]{64}') then lower(cell)
        when kind = 'phone' and regexp_full_match(cell, '''?\+?[0-9 ().-]+') and not suffix(cell, '.0')
            then translate(cell, ' ().-''', '')
        when kind = 'handle' and regexp_full_match(cell, '@?\w{1,15}') then lower(ltrim(cell, '@'))
    end as text,
    if(text is null, cell, null) as cell
from cells
