"""Refusing a setting that is wrong, or that would have no effect."""
