"""What a person needs to talk to the service. It imports nothing of the server's."""
