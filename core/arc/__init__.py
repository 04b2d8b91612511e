"""ARC grids and tasks: editing, files, text encodings and reading replies."""
