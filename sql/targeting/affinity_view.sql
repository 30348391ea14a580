-- One row for each campaign and user. Reads the stored affinity and profiles.
{% for campaign in campaigns %}
    select
        {{ campaign | value }} as campaign,
        profiles.user_id,
        stored.affinity_{{ loop.index }} as affinity
    from stored
    inner join profiles on stored.user_key = profiles.user_key
    {{ "union all" if not loop.last }}
{% endfor %}
