-- One row per impression of the shard `file`, which other settings may have made, under today's stored names.
-- `columns` says where the shard keeps each header.
select
    day,
    shown_at,
    hour,
    minute,
    clicked,
    {{ plain_id("user_id") if layout.user else "cast(null as varchar)" }} as user_id,
    {% for field in layout.fields %}
        coalesce({{ plain_id(columns.get(field.header, "''")) }}, '') as {{ field.column }},
    {% endfor %}
    impression_key as line
from read_parquet({{ file }}, hive_partitioning = false)
where not {{ is_erased }}
