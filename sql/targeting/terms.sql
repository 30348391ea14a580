-- One row for each word in each distinct spelling: "Café," is one spelling of cafe.
-- `spelled` is a JSON object that gives each spelling's words.
with spellings as (
    select unnest(map_entries(from_json({{ spelled | value }}, '"map(varchar, varchar[])"')), recursive := true)
)

select
    spellings.key as spelling,
    words.term,
    dense_rank() over (order by words.term) - 1 as term_key
from spellings, unnest(spellings.value) as words (term)
order by words.term, spelling
