"""The fitted model: from measurements to probabilities, a plan and a range."""
