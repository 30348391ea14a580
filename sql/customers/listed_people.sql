-- One row for each id that a list names, and for its owner. Reads listed_ids, listed_keys, `tables` and identities.
with named as (
    select user_id from listed_ids
    {% for table in tables %}
        union
        select user_id from {{ table | name }}
        where user_id is not null and email_key in (select listed_keys.email_key from listed_keys)
    {% endfor %}
    {% if has("contacts") and has("order_lines") %}
        union
        select user_id from order_lines
        where account_id in (select listed_ids.user_id from listed_ids)
    {% endif %}
)

select user_id from named
{% if has("identities") %}
    union
    select identities.user_id
    from identities
    inner join named on identities.alias = named.user_id
{% endif %}
