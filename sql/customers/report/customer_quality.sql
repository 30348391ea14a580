-- One row for each tested list, with the best of the rankings that do not serve. Reads customer_quality.
select
    coalesce(campaign, 'The top tenth of all customers') as list,
    measure,
    max(lift) filter (where serves) as lift,
    first(method order by lift desc, method asc) filter (where not serves) as rival,
    max(lift) filter (where not serves) as rival_lift,
    if(bool_and(enough_evidence), '', 'Too few people to tell') as lift_note
from customer_quality
group by campaign, measure
order by campaign nulls first, measure
