"""What the readers of PyTorch traces, Nsight and rocprof have in common."""
