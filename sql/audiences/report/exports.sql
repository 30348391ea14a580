-- One row for each campaign and platform.
select
    campaign,
    platform,
    file,
    people,
    minimum,
    large_enough,
    to_remove,
    uploaded_version < version as has_changed
from exports
where file is not null
