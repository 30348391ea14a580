-- One row for each word in each distinct spelling: "Café," is one spelling of cafe. Reads those pairs from `file`.
select
    spelling,
    term,
    dense_rank() over (order by term) - 1 as term_key
from
    read_csv(
        {{ file }}, columns = { 'spelling': 'varchar', 'term': 'varchar' },
        auto_detect = false, header = false, escape = '"', new_line = '\r\n', hive_partitioning = false
    )
order by term, spelling
