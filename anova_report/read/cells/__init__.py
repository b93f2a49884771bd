"""What kind a column is, and its raw cells as numbers, dates or levels."""
