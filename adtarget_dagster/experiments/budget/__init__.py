"""Where the next money should go."""
