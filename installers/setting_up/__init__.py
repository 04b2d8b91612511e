"""The steps of start.py. They run before anything is installed, on the standard library alone."""
