-- One row per impression of `source`, with keys that its copy in another file has too.
-- `row_key` leaves out the label, since a later export may know of a click that an earlier one did not.
-- `event_key` leaves out the fields too, if the impression has a user or a key.
with impressions as (
    select
        line,
        shown_at,
        -- A key makes seconds needless, and exports round them in different ways.
        case
            when {{ "join_key <> ''" if "join_key" in columns else "false" }} then date_trunc('minute', shown_at)
            else shown_at
        end as moment,
        concat_ws(chr(31), '', {{ columns | join(", ") or "''" }}) as cells,
        concat({{ columns | select("in", ["user_id", "join_key"]) | join(", ") or "''" }}) as ids
    from {{ source | name }}
)

select
    line,
    shown_at,
    moment,
    -- The text is hashed at two alignments; keys.jinja says why.
    hash(moment, cells, '....' || cells) as row_key,
    case when ids = '' then row_key else hash(moment, ids, '....' || ids) end as event_key
from impressions
