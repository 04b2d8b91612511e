"""The pages on which a design is edited."""
