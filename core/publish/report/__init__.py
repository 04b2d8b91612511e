"""The report for Word, written experiment by experiment from the record of what was run."""
