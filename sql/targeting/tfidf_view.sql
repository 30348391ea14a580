-- One row for each user and term: count / length * idf. Reads the stored tfidf, profiles and terms.
with lengths as (
    select
        user_key,
        sum(occurrences) as words
    from stored
    group by user_key
)

select
    profiles.user_id,
    terms.term,
    cast(stored.occurrences as double) / lengths.words * terms.idf as weight
from stored
inner join profiles on stored.user_key = profiles.user_key
inner join lengths on stored.user_key = lengths.user_key
inner join terms on stored.term_key = terms.term_key
