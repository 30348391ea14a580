-- One row per line of a fetched file that belongs to an erased user, by an id or an e-mail address.
-- Reads `rows`, whose columns are `line`, the `ids` of people, and the `others`. `key` is the input's.
with judged as (
    select
        {{ line | name }} as line,
        {{ "order_id" if key == "lines" else "null" }} as order_id,
        false
        {% for id in ids %}
            or {{ erased.holds(id) }} or {{ erased.holds("regexp_replace(" ~ id ~ ", '[.]0+$', '')") }}
        {% endfor %} as has_erased_id,
        false {% for id in ids %} or {{ id }} is not null {% endfor %} as has_id,
        list_filter(
            cast([{{ others | join(", ") }}] as varchar[]),
            lambda cell: contains(cell, '@')
            {% if key == "suppress" %}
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
),

theirs as (
    select
        line,
        order_id
    from counted
    where
        (has_erased_id or addresses > 0)
        -- A row that may hold somebody else's refusal stays: it has another id or, among opt-outs, another detail.
        {% if key in ("contacts", "suppress") %} and (has_erased_id or not has_id) {% endif %}
        {% if key == "suppress" %} and addresses = len(details) {% endif %}
)

select line from theirs
union distinct
-- Some shops name the customer only on an order's first line.
select judged.line
from judged
inner join theirs on judged.order_id = theirs.order_id
where not judged.has_id and len(judged.details) = 0
