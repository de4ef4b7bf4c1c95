"""Getting the cells out of a text file or a workbook."""
