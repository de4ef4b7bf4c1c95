"""`rockburst web`: the same reader, model and page, behind a form in a browser."""
