-- One row: the currency of most lines, or NULL if none has one. Reads file_lines.
select first(currency order by lines desc, currency asc) as currency
from (
    select
        currency,
        count(*) as lines
    from file_lines
    where currency is not null
    group by currency
) as currencies
