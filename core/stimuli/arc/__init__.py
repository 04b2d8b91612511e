"""ARC tasks: their files, the built-in sets, and editing."""
