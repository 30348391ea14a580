-- One row each for the main addresses and numbers: how many cannot be uploaded, and the line of the first.
-- Reads contact_records and contact_details.
{% for kind in ("email", "phone") %}
    select
        '{{ kind }}' as kind,
        count(*) as cells,
        min(line) as first_line
    from contact_records
    where
        {{ kind }} is not null
        and line not in (
            select usable.line from contact_details as usable
            where usable.kind = '{{ kind }}' and usable.exported and usable.plain is not null
        )
    {% if loop.first %}union all{% endif %}
{% endfor %}
order by kind
