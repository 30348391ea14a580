-- One row for each term: log(m / h), for m profiles of which h use it.
-- Reads profiles, and the table of word counts named by `counts`.
select
    term_key,
    ln(cast((select count(*) from profiles) as double) / count(*)) as idf
from {{ counts }}
group by term_key
