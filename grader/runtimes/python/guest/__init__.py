"""What runs inside the sandbox beside the student's code. It is trusted with nothing and imports nothing of ours."""
