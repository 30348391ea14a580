"""Fetching inputs from databases and object stores into local copies."""
