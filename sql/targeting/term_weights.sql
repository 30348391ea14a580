-- One row for each term: its idf, and its weight in each brief. Dividing by length would not change a cosine.
-- Reads profiles, terms, tfidf and briefs.
with rarity as (
    {% with counts = "tfidf" %}{% include "targeting/idf.sql" %}{% endwith %}
),

brief_counts as (
    {% include "targeting/brief_counts.sql" %}
)

select
    rarity.term_key,
    {% for campaign in campaigns %}
        rarity.idf * sum(
            case when brief_counts.campaign = {{ campaign | value }} then brief_counts.occurrences else 0 end
        ) as weight_{{ loop.index }},
    {% endfor %}
    rarity.idf
from rarity
left join brief_counts on rarity.term_key = brief_counts.term_key
group by rarity.term_key, rarity.idf
