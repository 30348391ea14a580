-- One row for each segment, the likeliest to buy first. Reads customers.
select
    segment,
    count(*) as customers,
    sum(spend) as spend,
    avg(p_purchase) as p_purchase,
    sum(p_purchase) as buyers,
    sum(expected_spend) as expected_spend,
    any_value(last_order + days_since_order) as as_of
from customers
group by segment
order by avg(p_purchase) desc
