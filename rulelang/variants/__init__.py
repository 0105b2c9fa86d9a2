"""Files, the order in which they apply, and merging them into one set of rules."""
