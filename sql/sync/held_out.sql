-- One row for each token by which a list could know someone who is now held out. Reads ledger_arms and ledger_marks.
select
    ledger_arms.campaign,
    unnest([ledger_arms.token, ledger_marks.mark]) as token
from ledger_arms
left join ledger_marks on ledger_arms.token = ledger_marks.token
where ledger_arms.holdout and ledger_arms.until is null
