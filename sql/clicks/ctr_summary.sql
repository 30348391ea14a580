-- One row per model: its mean figures over the tested days. Reads ctr_metrics.
select
    model,
    count(*) as windows,
    avg(auc) as auc,
    avg(log_loss) as log_loss,
    avg(normalized_entropy) as normalized_entropy,
    avg(calibration) as calibration,
    avg(per_user_auc) as per_user_auc,
    avg(personal_gain) as personal_gain,
    sqrt(sum(personal_gain_error * personal_gain_error)) / count(personal_gain_error) as personal_gain_error,
    avg(choices_changed) as choices_changed
from ctr_metrics
group by model
order by avg(log_loss), model
