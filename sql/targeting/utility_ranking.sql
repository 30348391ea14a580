-- One row for each campaign and user: alpha * affinity + (1 - alpha) * centrality.
-- Reads centrality (the result of centrality.sql). Ranking each campaign apart leaves the rows in order.
{% for campaign, alpha in alphas.items() %}
    select
        {{ campaign | value }} as campaign,
        row_number() over (order by utility desc, user_key asc) as rank,
        user_key,
        affinity,
        centrality,
        utility
    from (
        select
            user_key,
            affinity_{{ loop.index }} as affinity,
            centrality_{{ loop.index }} as centrality,
            round(
                {{ alpha | value }} * affinity_{{ loop.index }}
                + (1 - {{ alpha | value }}) * centrality_{{ loop.index }},
                12
            ) as utility
        from centrality
    ) as measures
    {{ "union all" if not loop.last }}
{% endfor %}
