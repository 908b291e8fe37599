"""Using a tree: predictions, metrics and exports."""
