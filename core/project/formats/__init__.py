"""The steps from one format of the project file to the next. A released one is never edited."""
