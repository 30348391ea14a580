-- One row for each id to erase that some table names. Reads traced, identities, known_contacts and the `rolls`.
with named_ids as (
    select unnest([user_id, alias]) as user_id from identities
    union all
    select user_id from known_contacts
    {% for roll in rolls %}
        union all
        select user_id from ({{ roll }})
    {% endfor %}
)

select id from traced
where not kept and id in (select named_ids.user_id from named_ids)
