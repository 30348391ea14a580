-- One row for each entry that still matters: an addition until a later batch has replaced or removed it for certain,
-- and a removal until it is settled and no addition that it may have undone is left. Reads entries.
{% import "sync/keys.jinja" as keys %}
with undone as ({% include "sync/undone.sql" %}),

repeated as (
    select identity from entries
    group by identity
    having count(*) > 1
),

history as (
    select
        identity,
        batch,
        adds,
        ok,
        is_settled,
        may_follow
    from entries
    where identity in (select repeated.identity from repeated)
),

replaced as (
    select distinct
        earlier.identity,
        earlier.batch
    from history as earlier
    inner join history as later on earlier.identity = later.identity and earlier.may_follow < later.batch
    where
        earlier.is_settled
        and if(earlier.adds = later.adds, later.ok or not earlier.ok, later.ok and earlier.adds)
),

rivals as (
    select
        undone.removal_identity,
        undone.removal_batch
    from undone
    anti join replaced on undone.identity = replaced.identity and undone.batch = replaced.batch
)

select
    {{ keys.member("entries") }},
    entries.batch
from entries
anti join replaced on entries.identity = replaced.identity and entries.batch = replaced.batch
where
    entries.adds
    or not entries.is_settled
    or hash(entries.identity, entries.batch) in (select hash(rivals.removal_identity, rivals.removal_batch) from rivals)
