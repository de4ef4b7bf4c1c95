"""Choosing among runs: ranking, eligibility and promotion."""
