"""What the checks of a path run share."""
