-- One row per row of the Parquet `file`, with NULL in every column of those whose numbers are among `lines`.
with numbered as (
    select
        each_row as cells,
        row_number() over () as line
    from read_parquet({{ file }}, hive_partitioning = false) as each_row
),

erased as (
    select unnest(cast('{{ lines }}' as bigint[])) as line
)

select unnest(case when erased.line is null then numbered.cells end)
from numbered
left join erased on numbered.line = erased.line
order by numbered.line
