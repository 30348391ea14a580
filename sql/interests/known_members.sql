-- One row for each user and community that they are listed in or whose anchor they follow.
-- Reads follows, the query `anchors` (community, item) and, if `listed`, members_read (user_id, community).
with claims as (
    select
        follows.user_id,
        anchors.community,
        'anchor' as basis
    from follows
    inner join ({{ anchors }}) as anchors on follows.item = anchors.item
    {% if listed %}
        union all
        select
            user_id,
            community,
            'known' as basis
        from members_read
    {% endif %}
)

select
    user_id,
    community,
    max(basis) as basis
from claims
where community is not null
group by user_id, community
order by user_id, community
