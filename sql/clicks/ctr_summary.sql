-- One row per model: its mean figures over the tested days. Reads ctr_metrics.
select
    model,
    count(*) as windows,
    avg(auc) as auc,
    avg(log_loss) as log_loss,
    avg(normalized_entropy) as normalized_entropy,
    avg(calibration) as calibration
from ctr_metrics
group by model
order by avg(log_loss), model
