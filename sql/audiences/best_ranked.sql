-- One row for each of the k best people among the ranked, by their best record. Reads ranked and pool.
select
    pool.person as user_id,
    ranked.score,
    ranked.reason
from ranked
inner join pool on ranked.user_id = pool.user_id
qualify row_number() over (partition by pool.place order by ranked.rank) = 1
order by ranked.rank
limit {{ k | value }}
