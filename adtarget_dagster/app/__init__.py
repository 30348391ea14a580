"""`adtarget serve`: the app for marketers, and the scoring API."""
