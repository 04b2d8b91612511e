"""Weights: the catalogue, the hub, downloads, and what a GGUF file says of itself."""
