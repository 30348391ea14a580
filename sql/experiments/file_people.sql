-- One row for each person of an experiment's file, without those who are in no arm or in several. Reads file_rows.
with keyed as (
    select
        *,
        coalesce(user_id, if(contains(email, '@'), lower(email), null)) as who
    from file_rows
    where arm is not null
),

-- Few people repeat, and counting is far cheaper than the sums below.
twice as (
    select who from keyed
    group by who
    having count(*) > 1
),

repeated as (
    select
        who,
        min(line) as first_line,
        count(distinct lower(arm)) as arms,
        bool_or(converted or conversions > 0) as converted,
        -- A row for each order adds up, and a row that was exported twice does not.
        sum(distinct revenue) as revenue
    from keyed
    where who in (select twice.who from twice)
    group by who
)

select
    keyed.line as member,
    keyed.user_id,
    keyed.email,
    keyed.arm,
    coalesce(repeated.converted or keyed.converted or keyed.conversions > 0, false) as converted,
    coalesce(repeated.revenue, keyed.revenue, 0) as revenue
from keyed
left join repeated on keyed.who = repeated.who
where repeated.who is null or (keyed.line = repeated.first_line and repeated.arms = 1)
order by keyed.line
