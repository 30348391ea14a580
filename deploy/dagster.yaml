# Dagster's settings for a team: see docs/production.md.
storage:
  postgres:
    postgres_url:
      env: DAGSTER_POSTGRES_URL

concurrency:
  runs:
    # Each run already uses every core, and compute.memory_limit holds for each.
    max_concurrent_runs: 2

run_monitoring:
  enabled: true
  start_timeout_seconds: 600
  max_runtime_seconds: 43200

# Dagster would keep each step's output for good, and that may quote a row.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager

retention:
  sensor:
    purge_after_days: 7

# Runs would print each of their events to the terminal. The UI still has them all.
python_logs:
  python_log_level: WARNING

telemetry:
  enabled: false
nux:
  enabled: false
