-- One row: if the contacts have no ids of their own, how many opt-outs give nothing but an id that nobody has.
-- Reads opt_outs, opt_out_matches and contacts.
with only_ids as (
    select entry
    from opt_outs
    group by entry
    having count(*) = count(exact_mark)
)

select count(*) as opt_outs
from only_ids
where
    entry not in (select opt_out_matches.entry from opt_out_matches)
    and (
        select bool_and(contains(contacts.user_id, '@') or prefix(contacts.user_id, 'phone-')) from contacts
    )
    and not exists (
        select 1 from only_ids as others
        where others.entry in (select opt_out_matches.entry from opt_out_matches)
    )
