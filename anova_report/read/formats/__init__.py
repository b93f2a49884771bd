"""Each kind of file, query or frame, opened as a table of raw cells."""
