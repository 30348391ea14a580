-- One row per impression of the shard `file`, which other settings may have made, under today's stored names.
-- `columns` says where the shard keeps each header, and `clicks` may be a file with the keys of its clicks.
-- `zones` may be the time zone of its times, and the one to move them to.
with moved as (
    select
        *,
        {% if zones %}
            timezone({{ zones[1] | value }}, timezone({{ zones[0] | value }}, shown_at)) as local_time
        {% else %}
            shown_at as local_time
        {% endif %}
    from read_parquet({{ file }}, hive_partitioning = false)
)

select
    cast(local_time as date) as day,
    local_time as shown_at,
    cast(hour(local_time) as tinyint) as hour,
    cast(minute(local_time) as tinyint) as minute,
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
from moved
where not {{ is_erased }}
