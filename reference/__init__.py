"""The mathematics that serves as ground truth. Nothing here reads or writes a file."""
