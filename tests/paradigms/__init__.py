"""Small paradigms that use what no shipped one does. Each is this one file and nothing else."""
