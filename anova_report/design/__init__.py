"""Formula to terms, and a batch of rows to columns of numbers."""
