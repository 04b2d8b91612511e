"""A child process that asks llama.cpp short questions for the window."""
