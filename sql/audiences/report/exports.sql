-- One row for each campaign and platform.
select
    campaign,
    platform,
    file,
    people,
    minimum,
    large_enough,
    to_remove
from exports
where file is not null
