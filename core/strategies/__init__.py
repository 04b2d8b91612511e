"""Simulated subjects: known strategies that show what a result does and does not prove."""
