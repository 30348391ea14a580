-- One row for each user and term: count / length * idf. Reads the stored tfidf, profiles and terms.
with rarity as (
    {% include "targeting/idf.sql" %}
),

lengths as (
    select
        user_key,
        sum(occurrences) as words
    from stored
    group by user_key
)

select
    profiles.user_id,
    rarity.term,
    cast(stored.occurrences as double) / lengths.words * rarity.idf as weight
from stored
inner join profiles on stored.user_key = profiles.user_key
inner join lengths on stored.user_key = lengths.user_key
inner join rarity on stored.term_key = rarity.term_key
