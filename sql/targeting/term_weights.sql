-- One row for each term of a brief: its idf, and its weight in each brief. Dividing by length changes no cosine.
-- Reads terms, tfidf and briefs.
with written as (
    select
        campaign,
        unnest(string_split(words, ' ')) as term
    from briefs
),

seeds as (
    select
        campaign,
        unnest(seed_keys) as user_key
    from briefs
),

-- A look-alike's brief is the text of its seed users.
brief_counts as (
    select
        written.campaign,
        terms.term_key,
        1 as occurrences
    from terms
    inner join written on terms.term = written.term
    union all
    select
        seeds.campaign,
        tfidf.term_key,
        tfidf.occurrences
    from tfidf
    inner join seeds on tfidf.user_key = seeds.user_key
)

select
    terms.term_key,
    {% for campaign in campaigns %}
        terms.idf * sum(
            case when brief_counts.campaign = {{ campaign | value }} then brief_counts.occurrences else 0 end
        ) as weight_{{ loop.index }},
    {% endfor %}
    terms.idf
from terms
inner join brief_counts on terms.term_key = brief_counts.term_key
group by terms.term_key, terms.idf
