"""Learning one site from its own graded stretches."""
