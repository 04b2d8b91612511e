"""Data collected elsewhere, brought in as runs that have trials but no procedure."""
