-- One row per day of the user's query, with a checksum of its rows. It runs in their database, in its dialect.
-- Parameters: `rows` is the query, and `columns` says of each quoted column whether it has a type that hashes as it is.
-- `group` is the expression for a row's day, and `day` gives that as text.
select
    count(*) as row_count,
    {% if dialect == "postgresql" %}
        -- A record's hash is linear in its cells, so without the second hash two rows could swap a value unseen.
        sum(hashint8extended(hash_record_extended(row(
            {% for name, is_plain in columns.items() %}
                {{ name if is_plain else "cast(" ~ name ~ " as text)" }}{{ "," if not loop.last }}
            {% endfor %}
        ), 0), 0)) as row_checksum,
    {% elif dialect == "sqlite" %}
        sum(crc32({{ columns | join(", ") }})) as row_checksum,
    {% elif dialect in ("mysql", "mariadb") %}
        sum(crc32(json_array({{ columns | join(", ") }}))) as row_checksum,
    {% elif dialect == "bigquery" %}
        bit_xor(farm_fingerprint(to_json_string(user_rows))) as row_checksum,
    {% elif dialect == "snowflake" %}
        hash_agg({{ columns | join(", ") }}) as row_checksum,
    {% else %}
        null as row_checksum,
    {% endif %}
    {{ day }} as adtarget_day  -- noqa: LT02
from (
    {{ rows }}
) as user_rows  -- noqa: AL05
group by {{ group }}
