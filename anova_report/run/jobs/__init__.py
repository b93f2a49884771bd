"""A job: its file, its paths and placeholders, its checks, and what it refuses before any work."""
