"""NVIDIA's profilers: `compute` and `systems` are a reader each."""
