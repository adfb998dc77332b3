"""What the checks of PyTorch code share."""
