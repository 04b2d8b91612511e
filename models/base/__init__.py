"""What everything else builds on: settings, errors, progress, folders, keys and wording."""
