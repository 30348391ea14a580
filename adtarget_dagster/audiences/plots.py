"""The audiences' plots."""
