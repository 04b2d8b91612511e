"""The Stimuli tab."""
