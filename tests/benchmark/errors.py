class BenchmarkError(Exception):
    """A program failed or gave another answer, so its time means nothing."""
