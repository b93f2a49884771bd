"""A source to one triangular factor, and a set of terms to a fitted model."""
