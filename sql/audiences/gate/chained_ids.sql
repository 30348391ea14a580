-- One row for each alias that has one owner and owns aliases itself. Reads links.
select
    min(user_id) as user_id,
    alias
from links
where alias != user_id and alias in (select owning.user_id from links as owning)
group by alias
having count(distinct user_id) = 1
