"""Trial-by-trial choices of animals or people. Each individual becomes one session."""
