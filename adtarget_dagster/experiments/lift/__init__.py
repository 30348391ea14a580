"""Randomised tests of people: a campaign's hold-out, or a file with arms of its own."""
