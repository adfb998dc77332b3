"""Grading, the service and its clients."""

import os

# Before NumPy loads. Our matrices are small, and its idle threads spin on the cores that other slots grade on.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
