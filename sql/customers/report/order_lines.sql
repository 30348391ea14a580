-- One row: the days that the orders cover, and their currency. Reads order_lines.
select
    min(day) as first_day,
    max(day) as last_day,
    any_value(currency) filter (where amount is not null) as currency
from order_lines
