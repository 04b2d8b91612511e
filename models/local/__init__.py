"""GGUF models run on this computer through llama.cpp."""
