-- One row for each address, number or handle. Reads detail_cells and tidied_cells.
-- A slot is its place among its line's details of that kind. A number is split before its last six digits or fewer.
with texts as (
    select
        line,
        region,
        kind,
        exported,
        place * 1000 as slot,
        text
    from detail_cells
    where text is not null
    union all
    select
        detail_cells.line,
        detail_cells.region,
        detail_cells.kind,
        detail_cells.exported,
        detail_cells.place * 1000 + tidied_cells.position as slot,
        tidied_cells.text
    from detail_cells
    inner join tidied_cells on detail_cells.kind = tidied_cells.kind and detail_cells.cell = tidied_cells.cell
)

select
    line,
    kind,
    exported,
    slot,
    text,
    if(prefix(text, '+'), '', coalesce(region, '')) as region,
    least(6, strlen(text) - if(prefix(text, '+'), 6, 4)) as rest,
    left(text, -rest) as prefix
from texts
where kind != 'phone' or (strlen(text) between 7 and 19 and strlen(ltrim(text, '+0')) >= 6)
