"""What words mean, for every group that reads text."""
