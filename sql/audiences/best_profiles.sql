-- One row for each person among the ranked profiles, in the order of their best one. Reads ranked and pool.
select
    pool.person,
    ranked.score,
    ranked.reason
from ranked
inner join pool on ranked.user_id = pool.user_id
qualify row_number() over (partition by pool.place order by ranked.rank) = 1
order by ranked.rank
