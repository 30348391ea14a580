-- One row for each of the k best people among the candidates. A hash breaks ties, since ids often follow age.
-- Reads candidates and pool.
with people as (
    select
        pool.person,
        candidates.score,
        candidates.reason
    from candidates
    inner join pool on candidates.user_id = pool.user_id
    qualify row_number() over (partition by pool.place order by candidates.score desc, candidates.user_id asc) = 1
)

select
    person as user_id,
    score,
    reason
from people
order by score desc, md5(person) asc
limit {{ k | value }}
