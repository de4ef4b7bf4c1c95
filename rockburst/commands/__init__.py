"""What the `rockburst` command does."""
