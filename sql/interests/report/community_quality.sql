-- One row, for the classifier in use, if it was tested. Reads community_quality.
select
    members,
    accuracy
from community_quality
where method = 'default'
