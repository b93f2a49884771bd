"""File, query or frame to a source: typed partitions of the columns in use."""
