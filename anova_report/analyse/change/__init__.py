"""What changed since an earlier run, and what a run stores for the next."""
