"""From a command line to the points of a sweep."""
