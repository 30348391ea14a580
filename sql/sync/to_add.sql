-- One row for each wanted row that is not known to be on the list as it should be. Reads wanted and entries.
{% import "sync/keys.jinja" as keys %}
{% set key = "identity" if has_details else "pair" %}
with undone as ({% include "sync/undone.sql" %}),

present as (
    select
        entries.{{ key }},
        entries.consent,
        entries.value
    from entries
    anti join undone on entries.identity = undone.identity and entries.batch = undone.batch
    where entries.adds and entries.is_live and entries.sent_at > {{ sent_after | value }}
)

select {{ keys.member("wanted") }}
from wanted
anti join present
    on
        wanted.{{ key }} = present.{{ key }}
        {% if has_details %}
            and wanted.consent = present.consent
            and abs(wanted.value - present.value) <= {{ tolerance | value }} * present.value
        {% endif %}
