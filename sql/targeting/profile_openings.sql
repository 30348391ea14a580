-- One row for each of the given users, or for all, in the order of their keys: the start of their text. Reads profiles.
select left(text, {{ characters }}) as opening
from profiles
{% if users %}
    where user_key in (select unnest(cast({{ users | value }} as integer[])))
{% endif %}
order by user_key
