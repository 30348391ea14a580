-- One row for each addition and each removal that names one of its identifiers and may have been applied after it.
-- Reads entries.
{% import "sync/keys.jinja" as keys %}
with identifiers as not materialized (
    select
        adds,
        identity,
        batch,
        may_follow,
        unnest({{ keys.identifiers() }}) as identifier
    from entries
)

select
    additions.identity,
    additions.batch,
    removals.identity as removal_identity,
    removals.batch as removal_batch
from identifiers as additions
inner join identifiers as removals on additions.identifier = removals.identifier
where additions.adds and not removals.adds and additions.batch <= removals.may_follow
