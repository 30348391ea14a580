"""Making the platforms' lists equal the exports."""
