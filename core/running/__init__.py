"""Running experiments: sessions, the runner and the worker process."""
