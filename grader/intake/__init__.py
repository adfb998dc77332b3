"""Reading what people hand in: archives, folders and tables."""
