"""Set a figure on a page of exact size, check it, and paint it. All lengths are in millimetres."""
