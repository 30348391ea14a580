-- One row: the users without text, those with pages, and those with a page that failed. Reads the stored profiles.
-- A WHERE of its own lets Parquet's statistics spare reading the texts.
with blank as (
    select count(*) as users
    from stored
    where text = ''
)

select
    (select blank.users from blank) as without_text,
    count(*) filter (where origin = 'web') as with_pages,
    count(page_problems) as with_failed_pages
from stored
