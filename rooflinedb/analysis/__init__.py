"""Pure functions from records to results. Nothing here reads or writes."""
