-- One row each for the main addresses and numbers: how many cannot be uploaded, and the line of the first.
-- Reads contact_details.
{% for kind in ("email", "phone") %}
    select
        '{{ kind }}' as kind,
        count(*) as cells,
        min(line) as first_line
    from contact_details
    where
        slot = 0 and has_{{ kind }} and {{ kind }} is null
        and line not in (
            select usable.line from contact_details as usable
            where usable.slot > 0 and usable.{{ kind }} is not null
        )
    {% if loop.first %}union all{% endif %}
{% endfor %}
order by kind
