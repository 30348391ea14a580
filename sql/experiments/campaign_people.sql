-- One row for each member of a campaign, in the order of member_orders.sql. Reads members, and converters if any.
select
    members.holdout,
    members.starts_at,
    members.uploaded_version,
    {% if has_conversions %}
        count(converters.line) filter (
            where not {{ dated | value }} or (
                -- A date with no hour, on the day of the upload, counts too.
                (converters.time >= members.starts_at or converters.time = date_trunc('day', members.starts_at))
                and cast(converters.time as date) <= {{ end | value }}
            )
        ) > 0 as converted
    {% else %}
        false as converted
    {% endif %}
from members
{% if has_conversions %}
    left join converters on members.user_id = converters.user_id
{% endif %}
group by members.member, members.holdout, members.starts_at, members.uploaded_version
order by members.member
