-- One row for each community: the category that most sets it apart. Level 0 is left out, as its items may be users.
-- Reads community_itemsets, which has `columns`. As release 0.1.0 stored it, it cannot say what is safe to show.
select
    community,
    interests,
    support,
    population_support,
    lift
from community_itemsets
where distinctive and level > 0 and not {{ "private" if "private" in columns else "true" }}
qualify row_number() over (partition by community order by level asc, support * ln(lift) desc, interests asc) = 1
order by members desc, community asc
