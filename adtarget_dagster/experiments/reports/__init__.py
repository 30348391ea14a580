"""Reading the ad platforms' reports."""
