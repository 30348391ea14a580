-- One row for each reliable rule, the clearest first. Of two rules that mirror each other, only the surer is kept.
with rules as (
    select
        antecedent,
        consequent,
        confidence,
        lift,
        p_value,
        list_sort(list_append(antecedent, consequent)) as answers
    from association_rules
    where reliable
)

select
    array_to_string(antecedent, ' and ') as antecedent,
    consequent,
    confidence,
    confidence / lift as usual
from rules
qualify row_number() over (partition by answers order by confidence desc, consequent asc) = 1
order by p_value, consequent
