-- One row for each stored audience that has members of the one being tried. Reads audiences and stored_audiences.
select
    stored_audiences.campaign,
    count(*) as shared
from audiences
inner join stored_audiences on audiences.user_id = stored_audiences.user_id
where audiences.campaign = {{ campaign | value }}
group by stored_audiences.campaign
order by shared desc, stored_audiences.campaign asc
