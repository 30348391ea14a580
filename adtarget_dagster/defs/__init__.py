"""The declared tables as Dagster's assets, jobs and sensors. No other package imports Dagster."""
