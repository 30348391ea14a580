-- One row for each row of the profiles file, and one for each page that was to be fetched. HTML's tags are dropped.
-- Reads written (user_id, line, text, url) and the query `pages` (url, text, page_problems).
select
    user_id,
    line,
    case
        when contains(text, '<') or contains(text, '&lt;')
            then
                text
                {%- for pattern, replacement in markup.items() -%}
                    .regexp_replace({{ pattern | value }}, {{ replacement | value }}, 'g')
                {%- endfor %}
        else text
    end as text,
    'file' as origin,
    null as page_problems
from written
where text is not null or url is null
union all
select
    written.user_id,
    min(written.line) as line,
    nullif(pages.text, '') as text,
    'web' as origin,
    pages.page_problems
from written
inner join ({{ pages }}) as pages on written.url = pages.url
where written.text is null
group by written.user_id, pages.url, pages.text, pages.page_problems
