-- One row for each person. Reads eligibility, and any contacts, identities, customers and person_interests.
with member_ids as ({% with people = "eligibility" %}{% include "audiences/member_ids.sql" %}{% endwith %})

{% if has("contacts") %}
    , details as (
        select
            member_ids.user_id,
            {% for key, column, kind in attributes %}
                {% set cell = "contacts.attributes[" ~ key | value ~ "]" %}
                {# Python has no infinite dates. #}
                {% set finite = "replace(replace(%s, '-infinity', '0001-01-01'), 'infinity', '9999-12-31')" % cell %}
                {% set cell = "left(" ~ finite ~ ", 10)" if kind == "DATE" else cell %}
                min(cast({{ cell }} as {{ kind }})) as {{ column | name }},
            {% endfor %}
            min(contacts.country) as country
        from contacts
        inner join member_ids on contacts.user_id = member_ids.id
        group by member_ids.user_id
    )
{% endif %}

select
    {% if has("contacts") %}
        details.* exclude (user_id),
    {% endif %}
    {% if has("customers") %}
        customers.* exclude (user_id, orders, spend),
        coalesce(customers.orders, 0) as orders,
        -- Who has never ordered has spent nothing, unless the orders have no amounts at all.
        coalesce(
            customers.spend,
            if(customers.user_id is null and (select count(priced.spend) from customers as priced) > 0, 0, null)
        ) as spend,
    {% endif %}
    {% if has("person_interests") %}
        person_interests.community,
        coalesce(person_interests.interests, []) as interests,
    {% endif %}
    eligibility.user_id,
    eligibility.age_from as age,
    eligibility.gender
from eligibility
{% if has("contacts") %}
    left join details on eligibility.user_id = details.user_id
{% endif %}
{% if has("customers") %}
    left join customers on eligibility.user_id = customers.user_id
{% endif %}
{% if has("person_interests") %}
    left join person_interests on eligibility.user_id = person_interests.user_id
{% endif %}
where eligibility.barred_because is null
order by eligibility.user_id
