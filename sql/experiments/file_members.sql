-- One row for each person of an experiment's file and each id that the orders may know them by.
-- Reads file_people, member_emails, order_lines, and contacts and identities if any.
with ids as (
    select
        member,
        user_id
    from file_people
    union
    select
        member_emails.member,
        order_lines.user_id
    from member_emails
    inner join order_lines on member_emails.email_key = order_lines.email_key
    {% if has("contacts") %}
        union
        select
            file_people.member,
            order_lines.user_id
        from file_people
        inner join order_lines on file_people.user_id = order_lines.account_id
        union
        select
            member_emails.member,
            contacts.user_id
        from member_emails
        inner join contacts on member_emails.email_key = contacts.email_key
    {% endif %}
)

select distinct
    ids.member,
    cast({{ start | value }} as timestamp) as starts_at,
    {% if has("identities") %}
        coalesce(identities.user_id, ids.user_id) as user_id
    {% else %}
        ids.user_id
    {% endif %}
from ids
{% if has("identities") %}
    left join identities on ids.user_id = identities.alias and not identities.shared
{% endif %}
