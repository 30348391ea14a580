-- One row for each campaign that has members. Reads audiences, which has `columns`, and any ad_variants and
-- customers.
{% macro commonest(column) %}
    select campaign, list(name order by members desc, name asc) as names
    from (
        select campaign, name, count(*) as members
        from (select campaign, {{ column }} as name from audiences) as mentions
        where name is not null
        group by campaign, name
    ) as counted
    group by campaign
{% endmacro %}
with totals as (
    select
        campaign,
        count(*) as members,
        count(*) filter (where holdout) as held_out,
        {% if "predicted_ctr" in columns %}
            round(avg(predicted_ctr), 9) as predicted_ctr,
            round(avg(ecpm), 6) as ecpm,
            count(predicted_ctr) as members_scored,
        {% endif %}
        {% if only_items %}
            round(sum(score), 2) as expected_buyers,
        {% elif has("customers") %}
            {% set about_items = "campaign in (" ~ ([""] + about_items) | value ~ ")" %}
            round(sum(if({{ about_items }}, score, p_purchase)), 2) as expected_buyers,
            round(sum(if({{ about_items }}, null, expected_spend)), 2) as expected_spend,
        {% endif %}
        round(avg(score), 9) as mean_score
    from audiences
    {% if has("customers") and not only_items %}
        left join customers on audiences.user_id = customers.user_id
    {% endif %}
    group by campaign
)

select
    {% if "interests" in columns %}
        communities.names[1] as top_community,
        interests.names[1:3] as top_interests,
    {% endif %}
    {% if has("ad_variants") %}
        variants.names[1] as variant,
        ad_variants.headline,
    {% endif %}
    totals.*
from totals
{% if "interests" in columns %}
    left join ({{ commonest("community") }}) as communities on totals.campaign = communities.campaign
    left join ({{ commonest("unnest(interests)") }}) as interests on totals.campaign = interests.campaign
{% endif %}
{% if has("ad_variants") %}
    left join ({{ commonest("variant") }}) as variants on totals.campaign = variants.campaign
    left join ad_variants on totals.campaign = ad_variants.campaign and variants.names[1] = ad_variants.variant
{% endif %}
