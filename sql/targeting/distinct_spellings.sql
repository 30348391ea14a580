-- One row for each different run of characters between spaces, with its key. Reads profiles.
{% from "targeting/spelling.sql" import spelling %}
with runs as (
    {% include "targeting/runs.sql" %}
)

select
    run,
    {{ spelling("run") }} as spelling
from runs
group by run
