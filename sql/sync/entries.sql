-- One row for each row of each batch that was begun. Reads sent_rows and batches.
{% import "sync/keys.jinja" as keys %}
select
    {{ keys.member("sent_rows") }},
    sent_rows.batch,
    batches.adds,
    batches.sent_at,
    batches.may_follow,
    batches.ok,
    batches.ok or batches.pending is not null as is_live,
    batches.pending is null and batches.unsure_until = 0 as is_settled,
    {{ keys.pair() }} as pair,
    {{ keys.identity() }} as identity
from sent_rows
inner join batches on sent_rows.batch = batches.batch
