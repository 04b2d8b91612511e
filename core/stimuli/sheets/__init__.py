"""Spreadsheets and text files, read as rows of text. Nothing is retyped as a number or a date."""
