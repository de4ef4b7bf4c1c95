"""The report's sections, each with its text and its figure or table."""
