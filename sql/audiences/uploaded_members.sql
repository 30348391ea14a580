-- One row for each member of a confirmed upload and each id by which person_records knows them today, or one row
-- with no id. Reads ledger_arms and ledger_marks too.
with marks as ({% include "audiences/person_marks.sql" %}),

known as (
    select distinct
        ledger_marks.token,
        marks.user_id
    from marks
    inner join ledger_marks on marks.mark = ledger_marks.mark
)

select
    ledger_arms.campaign,
    ledger_arms.token,
    known.user_id,
    ledger_arms.holdout,
    ledger_arms.uploaded_version,
    {% if timezone == "UTC" %}
        ledger_arms.uploaded_at
    {% else %}
        timezone({{ timezone | value }}, timezone('UTC', ledger_arms.uploaded_at)) as uploaded_at
    {% endif %}
from ledger_arms
left join known on ledger_arms.token = known.token
where ledger_arms.uploaded_at is not null
