"""Grids as answers: how they are written as text, and read back from a reply."""
