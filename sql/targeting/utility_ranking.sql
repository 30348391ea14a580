-- One row for each campaign and user: alpha * affinity + (1 - alpha) * centrality.
-- Reads centrality (the result of centrality.sql).
with measures as (
    {% for campaign, alpha in alphas.items() %}
        select
            {{ campaign | value }} as campaign,
            user_key,
            affinity_{{ loop.index }} as affinity,
            centrality_{{ loop.index }} as centrality,
            round(
                {{ alpha | value }} * affinity_{{ loop.index }}
                + (1 - {{ alpha | value }}) * centrality_{{ loop.index }},
                12
            ) as utility
        from centrality
        {{ "union all" if not loop.last }}
    {% endfor %}
)

select
    campaign,
    row_number() over (partition by campaign order by utility desc, user_key asc) as rank,
    user_key,
    affinity,
    centrality,
    utility
from measures
