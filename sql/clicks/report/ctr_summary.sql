-- One row for each model, the best first.
select
    model,
    auc,
    log_loss,
    calibration
from ctr_summary
order by log_loss, model
