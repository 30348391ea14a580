-- One row for each category and item that a campaign may name, the most bought first. Reads items.
select name
from (
    select
        unnest([category, item]) as name,
        buyers
    from items
    where sensitive is null
) as named
where name is not null
group by name
order by sum(buyers) desc, name asc
limit {{ most | value }}
