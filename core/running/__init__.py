"""Running experiments: the runner, the worker process, and a person's sitting."""
