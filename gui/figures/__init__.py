"""The Figures tab: the study's figures and tables, and their editor."""
