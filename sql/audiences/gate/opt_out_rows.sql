-- One row for each row of an opt-out file, with the country of its numbers. Reads opt_out_cells and countries.
select
    cells.*, -- noqa: AM04
    coalesce(countries.code, cast({{ region | value }} as varchar)) as region,
    if(contains(cells.user_id, '@') or strlen(cells.user_id) = 64, cells.user_id, null) as address_as_id,
    if(prefix(ltrim(cells.user_id, ''''), '+'), cells.user_id, null) as number_as_id,
    if(regexp_full_match(cells.user_id, {{ rounded | value }}), null, cells.user_id) as readable_id
from opt_out_cells as cells
left join countries on cells.country = countries.cell
