"""The templates and style sheets of the HTML and PDF reports."""
