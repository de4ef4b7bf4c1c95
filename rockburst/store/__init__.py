"""A model as files: its formats, and loading and serving it."""
