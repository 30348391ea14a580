-- One row for each row of one campaign's export for one platform. Reads listed.
{% import "sync/keys.jinja" as keys %}
select
    token,
    hash_1 as email,
    hash_2 as phone,
    {{ keys.pair() }} as pair
from listed
where {{ is_wanted | value }} and campaign = {{ list.campaign | value }} and platform = {{ list.platform | value }}
