-- One row for each user: the cosine with each brief. A column for each campaign lets one scan serve them all.
-- Reads profiles, tfidf and term_weights.
with products as (
    select
        tfidf.user_key,
        {% for campaign in campaigns %}
            sum(tfidf.occurrences * term_weights.idf * term_weights.weight_{{ loop.index }}) as dot_{{ loop.index }},
        {% endfor %}
        sum((tfidf.occurrences * term_weights.idf) * (tfidf.occurrences * term_weights.idf)) as user_square
    from tfidf
    left join term_weights on tfidf.term_key = term_weights.term_key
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
            / nullif(sqrt(products.user_square * brief_squares.square_{{ loop.index }}), 0),
            0
        ), 12) as affinity_{{ loop.index }},
    {% endfor %}
    profiles.user_key
from profiles
left join products on profiles.user_key = products.user_key
cross join brief_squares
