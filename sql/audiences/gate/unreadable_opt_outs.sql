-- One row for each opt-out that names nobody, or that has an address, number or id which cannot be read.
-- Reads opt_out_rows, opt_out_details and opt_out_marks. A slot tells which of the columns gave a detail.
{% macro was_read(place) -%}
line in (
    select details.line from opt_out_details as details
    where details.slot // 1000 = {{ place }}
        and coalesce(details.email_key, details.phone_key) is not null
)
{%- endmacro %}
select
    line,
    concat_ws(', ', user_id, email, phone, mobile) as text
from opt_out_rows
where
    line not in (select opt_out_marks.line from opt_out_marks)
    or (
        user_id is not null and readable_id is null
        and line not in (select opt_out_details.line from opt_out_details)
    )
    or (lower(email) not in ({{ blanks | value }}) and not {{ was_read(0) }})
    or (regexp_matches(phone, '(\d\D*){5}|\d[eE]\+') and regexp_matches(phone, '[1-9]') and not {{ was_read(1) }})
    or (regexp_matches(mobile, '(\d\D*){5}|\d[eE]\+') and regexp_matches(mobile, '[1-9]') and not {{ was_read(2) }})
order by line
