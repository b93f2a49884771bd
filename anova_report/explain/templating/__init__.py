"""The template folders: their sentences, their outline, and the user's own text."""
