"""From counts to a tree, in NumPy. Start at grow.py."""
