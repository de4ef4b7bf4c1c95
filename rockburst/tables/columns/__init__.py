"""Finding which column holds which quantity, and in what unit."""
