"""The sentences and tables on what changed since an earlier run."""
