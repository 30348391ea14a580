-- One row per pair of fields and combination of their values: its packed clicks and impressions.
-- Reads history_keys and, if `only_wanted`, row_keys. Both come from field_keys.sql.
{% import "clicks/logs/keys.jinja" as keys %}
{% for number, pair in pairs %}
    select
        {{ number }} as pair_number,
        seen.pair_key,
        cast(sum(seen.counts) as bigint) as counts
    from (
        select
            counts,
            {{ keys.pair_key(pair) }} as pair_key
        from history_keys
    ) as seen
    {% if only_wanted %}
        -- Most of a user's combinations never recur, and looking one up costs less than counting it.
        where seen.pair_key in (select {{ keys.pair_key(pair) }} from row_keys)
    {% endif %}
    group by seen.pair_key
    {% if not loop.last %}
        union all
    {% endif %}
{% endfor %}
