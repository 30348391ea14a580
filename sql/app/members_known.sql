-- One row for each member of a campaign, with these columns of theirs. Reads people and audiences.
select
    {% for column in columns %}
        people.{{ column | name }},
    {% endfor %}
    people.user_id
from people
semi join audiences on people.user_id = audiences.user_id and audiences.campaign = {{ campaign | value }}
