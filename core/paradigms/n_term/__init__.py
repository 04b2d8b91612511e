"""The n-term task and its phases."""
