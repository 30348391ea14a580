-- One row: whether the SQL `parsed` reads every cell of the table `times`, which it does with the format `pattern`.
select
    bool_and(coalesce(
        year(parsed) >= 1990
        {% if pattern %}
            -- 2026030110 would also be read as one in the morning and zero minutes.
            and (not regexp_full_match(cell, '\d+') or strftime(parsed, {{ pattern | value }}) = cell)
            -- With any format the reader also takes ISO times, which say nothing about this one.
            and try_strptime(cell, {{ pattern | value }}) is not null
        {% endif %},
        false
    )) as fits
from (
    select
        cell,
        {{ parsed }} as parsed
    from times
) as parsed_times
