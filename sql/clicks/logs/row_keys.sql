-- One row per impression of `source`, with a key that its copy in another file has too.
-- The label is left out, since a later export may know of a click that an earlier one did not.
select
    line,
    shown_at,
    -- The text is hashed at two alignments; keys.jinja says why.
    hash(shown_at, cells, '....' || cells) as row_key
from (
    select
        line,
        shown_at,
        concat_ws(chr(31), '', {{ columns | join(", ") or "''" }}) as cells
    from {{ source | name }}
) as impressions
