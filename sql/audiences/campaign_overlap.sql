-- One row for each ordered pair of campaigns that have members. Reads audiences.
with sizes as (
    select
        campaign,
        count(*) as members
    from audiences
    group by campaign
),

common as (
    select
        own.campaign,
        theirs.campaign as other,
        count(*) as members
    from audiences as own
    inner join audiences as theirs on own.user_id = theirs.user_id and own.campaign != theirs.campaign
    group by own.campaign, theirs.campaign
)

select
    own.campaign,
    theirs.campaign as other,
    coalesce(common.members, 0) as shared,
    shared / own.members as share,
    shared / (own.members + theirs.members - shared) as jaccard
from sizes as own
inner join sizes as theirs on own.campaign != theirs.campaign
left join common on own.campaign = common.campaign and theirs.campaign = common.other
order by own.campaign, theirs.campaign
