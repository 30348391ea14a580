-- One row for each segment and first finding, with its campaigns. Reads survey_segments, or `segments`.
select
    segment,
    share,
    sets_apart[1] as sets_apart,
    string_agg(campaign, ', ' order by campaign) as campaigns
from {{ segments | default("survey_segments") }}
where sensitive is null
group by segment, share, sets_apart[1]
order by bool_or(reliable) desc, share desc, segment asc, campaigns asc
