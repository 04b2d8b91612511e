"""The paradigms, one file or folder each, and what they share."""
