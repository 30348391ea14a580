# Read by `dagster dev` when DAGSTER_HOME is not set.
# Runs would print each of their events to the terminal. The UI still has them all.
python_logs:
  python_log_level: WARNING

telemetry:
  enabled: false
nux:
  enabled: false
concurrency:
  runs:
    max_concurrent_runs: 2
