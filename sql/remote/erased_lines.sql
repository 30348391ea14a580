-- One row per line of a fetched file that belongs to an erased user: by an id, or by an address where it has no id.
-- Reads `rows`, whose columns are `line`, the `ids` of people, and the `others`.
with judged as (
    select
        {{ line | name }} as line,
        false
        {% for id in ids %}
            or {{ erased.holds(id) }} or {{ erased.holds("regexp_replace(" ~ id ~ ", '[.]0+$', '')") }}
        {% endfor %} as has_erased_id,
        false {% for id in ids %} or {{ id }} is not null {% endfor %} as has_id,
        list_filter(
            cast([{{ others | join(", ") }}] as varchar[]),
            lambda cell: contains(cell, '@')
            {% if is_opt_outs %}
                or (regexp_matches(cell, '([0-9][-(). ]*){7}') and not regexp_matches(cell, '^[0-9]{4}-..-'))
            {% endif %}
        ) as details
    from {{ rows | name }}
),

counted as (
    select
        *,
        len(list_filter(details, lambda cell: contains(cell, '@') and {{ erased.holds("lower(cell)") }})) as addresses
    from judged
)

select line
from counted
where
    (has_erased_id or (addresses > 0 and not has_id))
    {% if is_opt_outs %}
        -- An opt-out that also gives another address or a number may bar somebody else, so it stays.
        and addresses = len(details)
    {% endif %}
