"""Graded cases: where they come from, and which of them belong together."""
