"""Python scripts, modules and notebooks."""
