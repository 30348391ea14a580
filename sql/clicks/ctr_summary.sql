-- One row per model: its mean figures over the tested days. Reads ctr_metrics.
-- Adding the days in order keeps the last digits the same from run to run.
select
    model,
    count(*) as windows,
    avg(auc order by day) as auc,
    avg(log_loss order by day) as log_loss,
    avg(normalized_entropy order by day) as normalized_entropy,
    avg(calibration order by day) as calibration,
    avg(per_user_auc order by day) as per_user_auc,
    avg(personal_gain order by day) as personal_gain,
    sqrt(sum(personal_gain_error * personal_gain_error order by day))
    / count(personal_gain_error) as personal_gain_error,
    avg(choices_changed order by day) as choices_changed
from ctr_metrics
group by model
order by avg(log_loss), model
