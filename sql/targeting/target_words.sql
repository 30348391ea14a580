-- One row for each chosen user, in the given order: the brief's words and the related words that they use.
-- Reads profiles, tfidf and relevance.
with listed as (
    select cast({{ users | value }} as integer[]) as user_keys
),

chosen as (
    select
        unnest(user_keys) as user_key,
        unnest(range(len(user_keys))) as place
    from listed
),

words as (
    select
        unnest(term_keys) as term_key,
        unnest(words) as word,
        unnest(range(len(words))) as place,
        brief_words
    from relevance
    where campaign = {{ campaign | value }}
),

used as (
    select
        tfidf.user_key,
        list(words.word order by words.place) filter (where words.place < words.brief_words) as matching,
        list(words.word order by words.place) filter (where words.place >= words.brief_words) as related
    from tfidf
    inner join chosen on tfidf.user_key = chosen.user_key
    inner join words on tfidf.term_key = words.term_key
    group by tfidf.user_key
)

select
    profiles.user_id,
    used.matching,
    used.related
from chosen
inner join profiles on chosen.user_key = profiles.user_key
left join used on chosen.user_key = used.user_key
order by chosen.place
