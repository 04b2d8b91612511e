"""Any measure by any factors: what can be asked, the data for it, and its mixed model."""
