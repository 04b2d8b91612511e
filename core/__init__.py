"""The laboratory: stimuli, paradigms, running, the project file and analysis. No Qt."""
