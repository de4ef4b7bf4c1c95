"""Values as people write them: numbers, ranges, categories and grades."""
