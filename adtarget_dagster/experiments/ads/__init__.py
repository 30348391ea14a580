"""Which ad won, among whom, and what to do with each."""
