-- One row for each member of each campaign and each token under which the ledger has, or will have, their arm.
-- Reads audiences, designs, member_marks, ledger_marks and ledger_arms.
{% from "audiences/marks.jinja" import mark_of_id %}
with known as (
    select distinct
        ledger_arms.campaign,
        member_marks.user_id,
        ledger_arms.token
    from member_marks
    inner join ledger_marks on member_marks.mark = ledger_marks.mark
    inner join ledger_arms on ledger_marks.token = ledger_arms.token
    semi join designs on ledger_arms.campaign = designs.campaign and ledger_arms.design = designs.design
)

select
    audiences.campaign,
    designs.design,
    audiences.user_id,
    audiences.holdout,
    {{ mark_of_id("audiences.user_id") }} as own_token,
    coalesce(known.token, own_token) as token
from audiences
inner join designs on audiences.campaign = designs.campaign
left join known on audiences.campaign = known.campaign and audiences.user_id = known.user_id
