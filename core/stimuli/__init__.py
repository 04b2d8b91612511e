"""Word lists: reading them from files, making them up, and checking them for bias."""
