-- One row per user and rank, in the users' order. Reads `choices`, and the untouched cells of `users` and `ads`.
select
    {% for cell in range(user_cells) %}
        users.c{{ cell }} as user_cell_{{ cell }},
    {% endfor %}
    choices.rank,
    {% for cell in range(ad_cells) %}
        ads.c{{ cell }} as ad_cell_{{ cell }},
    {% endfor %}
    {{ scores | join(", ") }}
from choices
inner join users on choices.user_line = users.line
inner join ads on choices.ad_line = ads.line
order by choices.user_line, choices.rank
