"""Designs made in the builder: a protocol, which is data, and the interpreter that gives it."""
