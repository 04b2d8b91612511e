"""Trials from a lab's own spreadsheet."""
