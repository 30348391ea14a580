-- One row for each number's mean, and for each other column's common values with their shares. Reads `table`.
{% for column, kind in columns %}
    {% if kind == "number" %}
        select
            {{ column | value }} as name,
            null as value,
            avg({{ column | name }}) as mean,
            stddev_pop({{ column | name }}) as spread,
            count({{ column | name }}) as people
        from {{ table | name }}
    {% else %}
        (
            select
                {{ column | value }} as name,
                value,
                count(*) / (select count(*) from {{ table | name }}) as mean,
                null as spread,
                count(*) as people
            from (
                select cast({{ "unnest" if kind == "list" }}({{ column | name }}) as varchar) as value
                from {{ table | name }}
            ) as cells
            -- An interest may be a user's own account.
            where value is not null {{ "and value not in (select user_id from people)" if kind == "list" }}
            group by value
            order by people desc, value asc
            limit {{ most | value }}
        )
    {% endif %}
    {{ "union all" if not loop.last }}
{% endfor %}
