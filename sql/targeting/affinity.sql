-- One row for each user: the cosine with each brief. A column for each campaign lets one scan serve them all.
-- Reads tfidf, norms and term_weights.
with products as (
    select
        {% for campaign in campaigns %}
            sum(tfidf.occurrences * term_weights.idf * term_weights.weight_{{ loop.index }}) as dot_{{ loop.index }},
        {% endfor %}
        tfidf.user_key
    from tfidf
    inner join term_weights on tfidf.term_key = term_weights.term_key
    group by tfidf.user_key
),

brief_squares as (
    select
        {% for campaign in campaigns %}
            sum(weight_{{ loop.index }} * weight_{{ loop.index }}) as square_{{ loop.index }},
        {% endfor %}
        count(*) as terms
    from term_weights
)

-- Rounding hides the order in which the sums were added, so that equal texts tie.
select
    {% for campaign in campaigns %}
        round(coalesce(
            products.dot_{{ loop.index }}
            / nullif(norms.norm * sqrt(brief_squares.square_{{ loop.index }}), 0),
            0
        ), 12) as affinity_{{ loop.index }},
    {% endfor %}
    norms.user_key
from norms
left join products on norms.user_key = products.user_key
cross join brief_squares
