"""What the commands and the Python API do. Each function owns its transactions."""
