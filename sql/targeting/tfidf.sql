-- One row for each user and term. Only the count is stored; the weight follows from the counts.
-- Reads profiles and terms.
{% from "targeting/spelling.sql" import spelling %}
with runs as (
    {% include "targeting/runs.sql" %}
)

select
    runs.user_key,
    terms.term_key,
    count(*) as occurrences
from runs
inner join terms on {{ spelling("runs.run") }} = terms.spelling
group by runs.user_key, terms.term_key
