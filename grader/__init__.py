"""Grading, the service and its clients."""
