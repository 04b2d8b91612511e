"""What leaves a study: figures, tables and the report."""
