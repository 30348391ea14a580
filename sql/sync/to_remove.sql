-- One row for each row that may be on the list, is not in the table `kept`, and has no removal sent late enough to
-- count. Reads entries.
{% import "sync/keys.jinja" as keys %}
with removals as (
    select
        identity,
        max(batch) as batch
    from entries
    where not adds and is_live
    group by identity
)

select distinct on (entries.identity)
    {{ keys.member("entries") }},
    entries.pair
from entries
anti join {{ kept | name }} as kept on entries.{{ key | name }} = kept.{{ key | name }}
anti join removals on entries.identity = removals.identity and entries.may_follow < removals.batch
where entries.adds
