"""Engineers' own tables: one reader for every command, and the writers."""
