"""Preloads PyTorch, with the parts that it would otherwise import at their first use in every run."""

import torch

torch.set_num_threads(1)
torch.optim.Adam([torch.zeros(1, requires_grad=True)]).zero_grad()
