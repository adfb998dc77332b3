"""Isolation and limits. Knows nothing of reinforcement learning."""
