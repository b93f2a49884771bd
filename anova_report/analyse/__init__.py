"""Fitted models to frozen records: tables, overlap, effects, diagnostics."""
