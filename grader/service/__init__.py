"""Running the service: its settings, its logs and its processes."""
