"""The subjects. They know nothing of experiments, projects or right answers."""
