-- One row per key that both the shard `file` and the files `clicks` have.
select
    impressions.join_key,
    count(*) as impressions
from read_parquet({{ file }}, hive_partitioning = false) as impressions
where
    impressions.join_key in (
        select clicks.join_key from read_parquet({{ clicks }}, hive_partitioning = false) as clicks
    )
group by impressions.join_key
order by impressions.join_key
