-- One row for each line of the conversions and each person whom it names.
-- Reads conversions, conversion_emails, contacts, identities and order_lines.
with named as (
    select
        line,
        user_id
    from conversions
    where user_id is not null
    {% if has("contacts") and has("order_lines") %}
        union
        select
            conversions.line,
            order_lines.user_id
        from conversions
        inner join order_lines on conversions.user_id = order_lines.account_id
    {% endif %}
    {% if has("contacts") %}
        union
        select
            conversion_emails.line,
            contacts.user_id
        from conversion_emails
        inner join contacts on conversion_emails.email_key = contacts.email_key
    {% endif %}
)

select
    named.line,
    conversions.time,
    {% if has("identities") %}
        coalesce(identities.user_id, named.user_id) as user_id
    {% else %}
        named.user_id
    {% endif %}
from named
inner join conversions on named.line = conversions.line
{% if has("identities") %}
    left join identities on named.user_id = identities.alias and not identities.shared
{% endif %}
