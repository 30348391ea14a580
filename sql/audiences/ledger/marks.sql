-- One row for each mark that each token ever had. A member who has a new id hands their marks to their old token.
-- Reads ledger_marks, member_tokens and member_marks.
with tokens as (
    select
        user_id,
        own_token as token
    from member_tokens
    union
    select
        user_id,
        token
    from member_tokens
    qualify not bool_or(token = own_token) over (partition by campaign, user_id)
)

select
    token,
    mark
from ledger_marks
union
select
    tokens.token,
    member_marks.mark
from tokens
inner join member_marks on tokens.user_id = member_marks.user_id
