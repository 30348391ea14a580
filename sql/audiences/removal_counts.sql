-- One row for each rule's number, with the people whom it removed. Reads judged_ids.
select
    rule,
    count(*) as people
from (
    select max(rule) as rule from judged_ids
    group by place
    having count(rule) = count(*)
) as removed
group by rule
