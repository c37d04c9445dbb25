"""The work that an op must do, from its name and arguments."""
