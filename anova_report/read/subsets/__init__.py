"""Some of the rows: those that `--where` selects, and the groups of `--by`."""
