"""What holds a kernel or a run back, and what to try."""
