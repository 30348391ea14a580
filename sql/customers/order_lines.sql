-- One row for each line of an order that stands. Reads file_lines, and addresses, contacts and identities if any.
with dated as (
    select * from file_lines
    where time is not null
),

{% if several_files %}
    files as (
        select
            file,
            max(time) as last_time
        from dated
        group by file
    ),

    keyed as (
        select
            dated.*,
            files.last_time,
            if(
                dated.order_id is null,
                concat_ws(chr(31), dated.time, dated.user_id, lower(dated.email), dated.item, dated.amount),
                concat_ws(chr(31), cast(dated.time as date), dated.order_id, dated.is_return)
            ) as sale,
            count(*) over (partition by sale, dated.file) as copies,
            min(dated.file) over same_item != max(dated.file) over same_item as is_repeated
        from dated
        inner join files on dated.file = files.file
        window same_item as (partition by sale, dated.item)
    ),

    -- Where exports overlap, the later one knows more of an order. Lines with no order id may rightly repeat in a file.
    -- An order with no item in two files was only split between them.
    once as (
        select * from keyed
        qualify
            not bool_or(is_repeated) over (partition by sale)
            or file = first(file order by if(order_id is null, copies, 0) desc, last_time desc, file desc)
                over (partition by sale)
    ),
{% else %}
    once as (select * from dated),
{% endif %}

{% if has_emails %}
    addressed as (
        select
            once.*,
            addresses.email_key,
            addresses.guest_id
        from once
        left join addresses on once.email = addresses.email
    ),

    -- An address of several accounts, such as a till's, names none of them.
    accounts as (
        select
            email_key,
            min(user_id) as user_id,
            count(distinct user_id) > 1 as shared
        from addressed
        where user_id is not null
        group by email_key
    ),

    {% if has("contacts") %}
        listed as (
            select
                email_key,
                min(user_id) as user_id
            from contacts
            group by email_key
        ),

        -- A mailing tool has its own ids. An account that the contacts lack is the one contact who has its address.
        matched as (
            select
                accounts.user_id as account_id,
                min(listed.user_id) as user_id
            from accounts
            inner join listed on accounts.email_key = listed.email_key
            anti join contacts on accounts.user_id = contacts.user_id
            {% if has("identities") %}
                anti join identities as aliases on accounts.user_id = aliases.alias
                anti join identities on accounts.user_id = identities.user_id
            {% endif %}
            where not (accounts.shared or {{ is_erased("accounts.user_id") }})
            group by accounts.user_id
            having count(distinct listed.user_id) = 1
        ),
    {% endif %}

    named as (
        select
            addressed.*,
            {{ "matched.account_id" if has("contacts") else "cast(null as varchar)" }} as account_id,
            coalesce(
                {% if has("contacts") %}
                    matched.user_id,
                {% endif %}
                addressed.user_id,
                if(accounts.shared, null, accounts.user_id),
                {% if has("contacts") %}
                    listed.user_id,
                {% endif %}
                addressed.guest_id
            ) as id
        from addressed
        left join accounts on addressed.email_key = accounts.email_key
        {% if has("contacts") %}
            left join listed on addressed.email_key = listed.email_key
            left join matched
                on coalesce(addressed.user_id, if(accounts.shared, null, accounts.user_id)) = matched.account_id
        {% endif %}
    ),
{% else %}
    named as (
        select
            *,
            user_id as id,
            cast(null as varchar) as account_id,
            cast(null as bigint) as email_key
        from once
    ),
{% endif %}

{% if refusals %}
    -- A customer's latest answer counts, though that order was cancelled. Of two at one time, the refusal does.
    refusers as (
        select id from named
        where consent in ({{ (agreements + refusals) | value }})
        group by id
        having first(consent in ({{ refusals | value }}) order by time desc, consent in ({{ refusals | value }}) desc)
    ),
{% endif %}

unerased as (
    select * from named
    where not ({{ is_erased("id") }} or {{ is_erased((erased_prefix | value) ~ " || email_key") }})
),

standing as (
    select * from unerased
    where not is_void
    {% if refusals %}
        union all by name
        -- The gate needs a refusal though no order stands. Such a row has no time, and the view hides it.
        select
            unerased.id,
            unerased.account_id,
            unerased.email_key,
            unerased.file,
            unerased.line,
            false as is_purchase
        from unerased
        semi join refusers on unerased.id = refusers.id
        where unerased.is_void
    {% endif %}
)

select
    {% if has("identities") %}
        coalesce(identities.user_id, standing.id) as user_id,
    {% else %}
        standing.id as user_id,
    {% endif %}
    standing.order_id,
    standing.time,
    cast(standing.time as date) as day,
    standing.item,
    standing.category,
    standing.quantity,
    round(standing.amount * case
        when standing.currency is null or standing.currency = {{ currency | value }} then 1
        {% for code, rate in rates.items() %}
            when standing.currency = {{ code | value }} then {{ rate | value }}
        {% endfor %}
    end, 6) as amount,
    if(
        standing.currency in ({{ ([""] + rates | list) | value }}),
        {{ currency | value }},
        coalesce(standing.currency, {{ currency | value }})
    ) as currency,
    standing.is_purchase,
    standing.email_key,
    standing.account_id,
    {% if refusals %}
        coalesce(standing.id in (select refusers.id from refusers), false) as refuses_marketing
    {% else %}
        false as refuses_marketing
    {% endif %}
from standing
{% if has("identities") %}
    left join identities on standing.id = identities.alias and not identities.shared
{% endif %}
-- Even a long `in` shuffles the lines, and in a new order they would make every later table stale.
order by standing.file, standing.line
