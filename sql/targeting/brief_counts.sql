-- One row for each use of a term by a brief. A look-alike's brief is the text of its seed users.
-- Reads briefs, terms and tfidf.
with vocabulary as (
    {% include "targeting/vocabulary.sql" %}
),

written as (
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
)

select
    written.campaign,
    vocabulary.term_key,
    1 as occurrences
from vocabulary
inner join written on vocabulary.term = written.term
union all
select
    seeds.campaign,
    tfidf.term_key,
    tfidf.occurrences
from tfidf
inner join seeds on tfidf.user_key = seeds.user_key
