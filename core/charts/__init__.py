"""Results as charts: plain data, which the window and the figure files both paint."""
