-- One row for each model, the best first. Reads ctr_summary.
select
    model,
    auc,
    per_user_auc,
    log_loss,
    calibration
from ctr_summary
order by log_loss, model
