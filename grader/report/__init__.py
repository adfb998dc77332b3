"""The report, and its terminal, JSON and HTML forms."""
