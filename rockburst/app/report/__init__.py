"""All that is said about a user's table: in the terminal, as a page, or as a workbook."""
