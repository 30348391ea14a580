-- One row for each row of `latest`, and for each of `earlier` whose person has since gone, less the erased.
-- Reads latest and earlier, which both have these columns.
with both_versions as (
    select {{ columns | join(", ") }} from latest
    union all
    select {{ columns | join(", ") }} from earlier
    where
        user_id not in (select latest.user_id from latest)
        {% if "email_key" in columns %}
            and not contains(user_id, '@')  -- an address that serves as the id finds itself, so it is not kept
        {% endif %}
        {% if "alias" in columns %}
            and alias not in (select latest.alias from latest)
        {% endif %}
)

select {{ columns | join(", ") }}
from both_versions
where not ({{ is_erased }})
