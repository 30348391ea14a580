-- One row per day of the user's query, with a checksum of its rows. It runs in their database, in its dialect.
-- Parameters: `rows` is the query, `columns` its quoted columns, and `day` the expression for a row's day.
select
    count(*) as row_count,
    {% if dialect == "postgresql" %}
        sum(hashtextextended(cast(user_rows as text), 0)) as row_checksum,
    {% elif dialect == "sqlite" %}
        sum(crc32({{ columns }})) as row_checksum,
    {% elif dialect in ("mysql", "mariadb") %}
        sum(crc32(json_array({{ columns }}))) as row_checksum,
    {% elif dialect == "bigquery" %}
        bit_xor(farm_fingerprint(to_json_string(user_rows))) as row_checksum,
    {% elif dialect == "snowflake" %}
        hash_agg({{ columns }}) as row_checksum,
    {% else %}
        null as row_checksum,
    {% endif %}
    {{ day }} as adtarget_day  -- noqa: LT02
from (
    {{ rows }}
) as user_rows  -- noqa: AL05
group by {{ day }}
