-- One row for each address, number or handle that too many people share. Reads contact_details.
with held as not materialized (
    {% for kind in ("email", "phone", "handle") %}
        select
            user_id,
            line,
            {{ kind }}_key as key
        from contact_details
        where {{ kind }}_key is not null
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
)

select key
from held
where
    key in (
        select common.key from held as common
        group by common.key
        having count(*) > {{ max_sharers | value }}
    )
group by key
having count(distinct coalesce(user_id, 'line ' || line)) > {{ max_sharers | value }}
