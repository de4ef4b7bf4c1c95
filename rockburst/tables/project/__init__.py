"""A project as engineers keep it: a profile, specimens by rock unit, and stresses by depth.

`read_files` joins them into the one table that the reader takes.
"""

from rockburst.tables.project.reading import read_files, sheet_names

__all__ = ["read_files", "sheet_names"]
