-- One row for each user in these Parquet files of impressions.
select distinct user_id
from read_parquet([{{ files | value }}], hive_partitioning = false)
where user_id != ''
