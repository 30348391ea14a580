-- One row for each remembered opt-out that a request to readmit names, itself or through the contacts.
-- Reads opt_outs, opt_out_marks (the request), asked_matches, opt_out_matches and persons.
with asked_people as (
    select coalesce(persons.person, asked_matches.user_id) as person
    from asked_matches
    left join persons on asked_matches.user_id = persons.user_id
)

select entry
from opt_outs
where coalesce(exact_mark, mark) in (select coalesce(asked.exact_mark, asked.mark) from opt_out_marks as asked)
union
select opt_out_matches.entry
from opt_out_matches
left join persons on opt_out_matches.user_id = persons.user_id
where coalesce(persons.person, opt_out_matches.user_id) in (select asked_people.person from asked_people)
