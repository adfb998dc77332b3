"""Finds submissions that are alike. It informs a person, and never changes a score."""
