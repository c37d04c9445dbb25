"""What each command has to say, as a document built from its result."""
