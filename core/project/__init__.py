"""The project file. All SQL lives in this package."""
