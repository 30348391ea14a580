-- At most one row: the file of `kept` that has the most rows of `later`, equally often. Both come from row_keys.sql.
with counted as (
    select
        row_key,
        count(*) as copies
    from later
    group by row_key
),

known as (
    select
        kept.file,
        kept.row_key,
        count(*) as copies
    from kept
    where kept.row_key in (select counted.row_key from counted)
    group by kept.file, kept.row_key
)

select known.file
from known
inner join counted on known.row_key = counted.row_key and known.copies = counted.copies
group by known.file
having count(*) >= {{ fewest_matches | value }}
order by count(*) desc, known.file asc
limit 1
