"""A document to HTML, PDF, Word, Excel, Markdown, JSON or terminal text."""
