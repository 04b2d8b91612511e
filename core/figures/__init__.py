"""Charts as plain data, journal presets and export to files."""
