"""Putting the click model to use: scoring and choosing ads, from files or as a service."""
