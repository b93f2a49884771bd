"""Find the data among titles, header rows, totals and notes, and stack its columns."""
