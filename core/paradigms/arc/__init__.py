"""ARC puzzles, and the ways in which an attempt at one can fail."""
