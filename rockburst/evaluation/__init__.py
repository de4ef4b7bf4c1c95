"""Testing a recipe: splits, fits on each split, and scores."""
