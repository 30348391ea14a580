-- One row for each term. Reads terms.
select distinct
    term_key,
    term
from terms
