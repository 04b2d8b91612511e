"""Charts set on a page for a journal, and written to files."""
