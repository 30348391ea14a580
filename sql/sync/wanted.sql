-- One row for each row that the list should hold. Reads listed_rows, contacts, customers and identities.
{% import "sync/keys.jinja" as keys %}
{% from "audiences/marks.jinja" import mark_of_id %}
with records as (
    select
        user_id,
        coalesce({{ platform.hashes[0] | name }}, '') as email,
        coalesce({{ platform.hashes[1] | name }}, '') as phone,
        {{ (platform.name ~ "_names") | name }} as names,
        postcode,
        country,
        consent_recorded
    from contacts
    where {{ has_details | value }}
),

-- Of duplicate records, the same one must be taken every time.
addresses as (
    select
        {{ keys.pair() }} as pair,
        min(names || encode(country || postcode)) as address
    from records
    where names is not null
    group by pair
),

consenting as (
    select {{ keys.pair() }} as pair from records
    where consent_recorded
),

spend as (
    select
        {{ mark_of_id("coalesce(identities.user_id, customers.user_id)") }} as token,
        sum(customers.expected_spend) as value
    from customers
    left join identities on customers.user_id = identities.alias and not identities.shared
    where {{ with_values | value }}
    group by token
),

detailed as (
    select
        listed_rows.*,
        coalesce(addresses.address[1:32], '') as first_name,
        coalesce(addresses.address[33:64], '') as last_name,
        coalesce(decode(addresses.address[65:66]), '') as country,
        coalesce(decode(addresses.address[67:]), '') as postcode,
        greatest(spend.value, 0) as value,
        listed_rows.pair in (select consenting.pair from consenting) as consent
    from listed_rows
    left join addresses on listed_rows.pair = addresses.pair
    left join spend on listed_rows.token = spend.token
)

select
    {{ keys.member("detailed") }},
    detailed.pair,
    {{ keys.identity() }} as identity
from detailed
