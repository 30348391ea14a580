-- One row for each further column of the contacts, with the type that all its values have. Reads contacts.
with cells as (
    select distinct
        unnest(map_keys(attributes)) as name,
        unnest(map_values(attributes)) as cell
    from contacts
)

select
    name,
    case
        -- A postcode only looks like a number.
        when regexp_matches(name, 'zip|post_?(al_?)?code') then 'VARCHAR'
        when bool_and(regexp_full_match(cell, '-?(0|[1-9]\d{0,14})(\.\d+)?')) then 'DOUBLE'
        when
            bool_and(regexp_matches(cell, '^(\d{4}-\d\d-\d\d|-?infinity$)'))
            and bool_and(try_cast(left(cell, 10) as date) is not null)
            then 'DATE'
        when bool_and(lower(cell) in ('true', 'false', 'yes', 'no')) then 'BOOLEAN'
        else 'VARCHAR'
    end as type
from cells
where cell is not null
group by name
order by name
