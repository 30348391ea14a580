-- One row for each term: log(m / h), for m profiles of which h use it. Reads profiles and terms.
select
    term_key,
    term,
    ln(cast((select count(*) from profiles) as double) / users) as idf
from terms
