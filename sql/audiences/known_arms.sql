-- One row for each person in person_records whose arm in this campaign is on record. Of two records that prove to
-- be one person, the held-out one decides. Reads ledger_marks and ledger_arms too.
with marks as ({% include "audiences/person_marks.sql" %})

select
    marks.user_id,
    bool_or(ledger_arms.holdout) as holdout
from marks
inner join ledger_marks on marks.mark = ledger_marks.mark
inner join ledger_arms on ledger_marks.token = ledger_arms.token
where ledger_arms.campaign = {{ campaign | value }} and ledger_arms.design = {{ design | value }}
group by marks.user_id
