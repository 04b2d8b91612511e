"""Statistics and charts computed from recorded trials."""
