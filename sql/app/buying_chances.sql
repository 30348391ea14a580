-- One row for each member, in order, with their chance of ordering anything. Reads audiences and members_known.
select coalesce(members_known.p_purchase, 0) as chance
from audiences
left join members_known on audiences.user_id = members_known.user_id
where audiences.campaign = {{ campaign | value }}
order by audiences.rank
