"""The table of trials, and the statistics computed from it."""
