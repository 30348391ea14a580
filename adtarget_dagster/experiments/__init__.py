"""Which ad won, and what the ads added."""
