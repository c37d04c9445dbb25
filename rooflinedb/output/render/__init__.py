"""One module for each medium. They know documents, and nothing of kernels."""
