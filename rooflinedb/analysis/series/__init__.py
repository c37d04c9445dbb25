"""The runs of one model on one hardware, over commits."""
