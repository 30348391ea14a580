-- One row for each member whom the logs know: the mean over their devices, with the odds scaled to the group's record.
-- Reads cleaned_logs, predictions and member_ids.
with record as (
    select
        count(*) as impressions,
        sum(cleaned_logs.clicked) as clicks,
        avg(predictions.p_click) as expected_rate
    from cleaned_logs
    inner join predictions on cleaned_logs.user_id = predictions.user_id
    where
        true
        {% for column, wanted in ad.items() %}
            and cleaned_logs.{{ column | name }} = {{ wanted | value }}
        {% endfor %}
),

correction as (
    select
        (clicks + {{ prior_clicks | value }}) / (impressions + {{ prior_clicks | value }} / expected_rate) as rate,
        coalesce(rate / (1 - rate) * (1 - expected_rate) / expected_rate, 1) as odds_ratio
    from record
),

people as (
    select
        member_ids.user_id,
        avg(predictions.p_click) as p_click
    from predictions
    inner join member_ids on predictions.user_id = member_ids.id
    group by member_ids.user_id
)

select
    {{ campaign.name | value }} as campaign,
    people.user_id,
    round(1 / (1 + (1 - people.p_click) / (people.p_click * correction.odds_ratio)), 9) as predicted_ctr,
    1000 * predicted_ctr * {{ campaign.cost_per_click | value }} as ecpm
from people
cross join correction
order by people.user_id
