"""Where work stands under a device's roofs."""
