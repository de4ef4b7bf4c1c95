"""What a table means: its inputs, grades, derived features and criteria."""
