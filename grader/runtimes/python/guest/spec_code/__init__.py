"""Calls into an instructor's own Python. No student code is ever in the same sandbox."""
