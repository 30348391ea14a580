-- One row per impression of the shard `file`, which other settings may have made, under today's stored names.
-- `columns` says where the shard keeps each header, and `clicks` may be a file with the keys of its clicks.
select
    day,
    shown_at,
    hour,
    minute,
    {% if clicks %}
        cast(
            clicked = 1 or join_key in (
                select clicks.join_key from read_parquet({{ clicks }}, hive_partitioning = false) as clicks
            ) as tinyint
        ) as clicked,
    {% else %}
        clicked,
    {% endif %}
    {{ plain_id("user_id") if layout.user else "cast(null as varchar)" }} as user_id,
    {% for field in layout.stored_fields %}
        coalesce({{ plain_id(columns.get(field.header, "''")) }}, '') as {{ field.column }},
    {% endfor %}
    impression_key as line
from read_parquet({{ file }}, hive_partitioning = false)
where not {{ is_erased }}
