-- One row: a campaign's words, weightiest first, for a summary. A mention makes a word of a user's id, and those go.
-- Reads relevance and profiles.
with words as (
    select
        unnest(words) as word,
        unnest(range(len(words))) as place
    from relevance
    where campaign = {{ campaign | value }}
)

select list(words.word order by words.place) as words
from words
where words.word not in (select ltrim(lower(strip_accents(profiles.user_id)), '@') from profiles)
