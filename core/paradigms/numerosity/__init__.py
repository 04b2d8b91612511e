"""Brannon and Terrace's numerosity task, in text and in pictures."""
