"""The one way in for files: a preview that can be corrected."""
